#include "Hello/HelloDialect.h"
#include "Hello/HelloPasses.h"
#include "plait/Plugin.h"

#include "mlir/Pass/PassManager.h"
#include "mlir/Tools/Plugins/DialectPlugin.h"
#include "mlir/Tools/Plugins/PassPlugin.h"

#include <numeric>

namespace model = plait::model;

// Upstream's entry points, for plait-opt and mlir-opt.

extern "C" mlir::DialectPluginLibraryInfo mlirGetDialectPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "Hello", "1",
          [](mlir::DialectRegistry *registry) {
            registry->insert<hello::HelloDialect>();
          }};
}

extern "C" mlir::PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "HelloPasses", "1",
          hello::registerHelloPasses};
}

/// 3t² - 2t³, which goes from 0 to 1 with a gentle start and end.
constexpr const char *kFunctions = R"mlir(
func.func @ease(%t: f64 {plait.name = "t"}) -> f64 {
  %coefficients = hello.constant dense<[-2.0, 3.0, 0.0, 0.0]> : tensor<4xf64>
  %eased = hello.polynomial %coefficients at %t : tensor<4xf64>
  return %eased : f64
}
)mlir";

static plait::Expected<std::vector<model::ArrayType>>
inferRunningSum(const model::KernelCall &call) {
  if (call.inputs.size() != 1 || call.inputs[0].type.shape.empty() ||
      call.inputs[0].type.element != model::Element::Float32)
    return plait::Error("RunningSum takes one array of float32");
  return std::vector{call.inputs[0].type};
}

/// Sums along the last axis.
static model::PreparedKernel prepareRunningSum(const model::KernelCall &call) {
  const int64_t count = call.outputs[0].count();
  const int64_t width = call.outputs[0].shape.back();
  return {[=](const void *const *inputs, void *const *outputs) {
    const auto *from = static_cast<const float *>(inputs[0]);
    auto *to = static_cast<float *>(outputs[0]);
    for (int64_t row = 0; row < count; row += width)
      std::partial_sum(from + row, from + row + width, to + row);
    return std::nullopt;
  }};
}

// Plait's entry point, for LOAD.

PLAIT_PLUGIN(plugin) {
  plugin.addDialects = [](mlir::DialectRegistry &registry) {
    registry.insert<hello::HelloDialect>();
  };
  plugin.functions = kFunctions;
  plugin.addLowering = [](mlir::OpPassManager &passes) {
    passes.addPass(hello::createLowerToAffine());
  };
  plugin.kernels.push_back({.name = "hello.RunningSum",
                            .infer = inferRunningSum,
                            .prepare = prepareRunningSum});
}
