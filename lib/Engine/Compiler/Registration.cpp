#include "plait/Engine/Registration.h"

#include "plait/Conversion/ModelPasses.h"
#include "plait/Conversion/Passes.h"
#include "plait/Conversion/TensorPasses.h"
#include "plait/Dialect/AI/IR/AI.h"
#include "plait/Dialect/AI/Transforms/Passes.h"
#include "plait/Dialect/Cluster/Transforms/Passes.h"
#include "plait/Dialect/Operate/IR/Operate.h"
#include "plait/Dialect/Operate/Transforms/Passes.h"
#include "plait/Dialect/Rel/Transforms/Passes.h"
#include "plait/Dialect/Toy/IR/Toy.h"
#include "plait/Dialect/Toy/Transforms/Passes.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Transforms/Passes.h"

void plait::registerDialects(mlir::DialectRegistry &registry) {
  registry.insert<mlir::sql::SqlDialect, mlir::rel::RelDialect,
                  mlir::cluster::ClusterDialect, mlir::operate::OperateDialect,
                  mlir::arith::ArithDialect, mlir::func::FuncDialect,
                  mlir::scf::SCFDialect, mlir::LLVM::LLVMDialect>();
}

void plait::registerTensorDialects(mlir::DialectRegistry &registry) {
  registry.insert<mlir::toy::ToyDialect, mlir::ai::AIDialect>();
  mlir::kernel::registerKernelDialects(registry);
}

static void lowerKernels(mlir::OpPassManager &query) {
  mlir::OpPassManager &passes = query.nest<mlir::ModuleOp>();
  passes.addPass(mlir::kernel::createConvertToyToLinalg());
  passes.addPass(mlir::ai::createConvertAIToLinalg());
  mlir::kernel::buildLinalgToAffinePipeline(passes, /*optimize=*/true);
  mlir::kernel::buildAffineToLLVMPipeline(passes, /*manyRows=*/true);
}

void plait::registerPasses() {
  static const mlir::PassPipelineRegistration<> kernels(
      "lower-kernels", "Takes the functions that a query calls to kernels",
      lowerKernels);
  mlir::registerTransformsPasses();
  mlir::toy::registerToyPasses();
  mlir::ai::registerAIPasses();
  mlir::ai::registerModelPasses();
  mlir::kernel::registerTensorPasses();
  mlir::rel::registerRelPasses();
  mlir::cluster::registerClusterPasses();
  mlir::operate::registerOperatePasses();
  mlir::operate::registerPlaitConversionPasses();
}
