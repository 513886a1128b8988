#include "plait/Catalog/CustomKernel.h"
#include "plait/Frontend/Onnx/Format.pb.h"
#include "plait/Model.h"

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <cmath>

namespace plait {
namespace {

using namespace model;
using onnx::proto::AttributeProto;

/// A model of one node, from the floats `x` and perhaps `w` to `y`.
class OneNode {
public:
  OneNode(const char *domain, const char *op,
          const std::vector<const char *> &inputs) {
    message.add_opset_import()->set_domain(domain);
    message.mutable_opset_import(0)->set_version(17);
    onnx::proto::GraphProto &graph = *message.mutable_graph();
    node = graph.add_node();
    node->set_domain(domain);
    node->set_op_type(op);
    node->add_output("y");
    graph.add_output()->set_name("y");
    for (const char *name : inputs) {
      node->add_input(name);
      onnx::proto::ValueInfoProto &port = *graph.add_input();
      port.set_name(name);
      port.mutable_type()->mutable_tensor_type()->set_elem_type(1);
    }
  }

  AttributeProto &add(const char *name, AttributeProto::AttributeType type) {
    AttributeProto &attribute = *node->add_attribute();
    attribute.set_name(name);
    attribute.set_type(type);
    return attribute;
  }

  std::vector<double> run(const Model::Inputs &inputs) const {
    return Model::fromBytes(message.SerializeAsString())
        .run(inputs)[0]
        .values.doubles();
  }

  std::string refusal(const Model::Inputs &inputs) const {
    try {
      run(inputs);
    } catch (const Error &error) {
      const std::string message = error.what();
      return message.substr(0, message.find("; its signature"));
    }
    return "none";
  }

private:
  onnx::proto::ModelProto message;
  onnx::proto::NodeProto *node;
};

/// Gives `x * scale + tile_size[0]`, if its algorithm is "fast".
Expected<PreparedKernel> prepareStretch(const KernelCall &call) {
  if (call.attributes.at("algorithm").strings()[0] != "fast")
    return Error("no such algorithm");
  const float scale = call.attributes.at("scale").as<float>()[0];
  const auto shift =
      static_cast<float>(call.attributes.at("tile_size").as<int32_t>()[0]);
  const int64_t count = call.outputs[0].count();
  return PreparedKernel{
      [=](const void *const *in, void *const *out) -> std::optional<Error> {
        for (int64_t i = 0; i < count; ++i) {
          const float x = static_cast<const float *>(in[0])[i];
          if (x < 0)
            return Error("an element is negative");
          static_cast<float *>(out[0])[i] = x * scale + shift;
        }
        return std::nullopt;
      }};
}

class CustomKernelTest : public testing::Test {
protected:
  CustomKernelTest() {
    registerKernel({.name = "example.Stretch",
                    .attributes = {{"algorithm", Element::String},
                                   {"tile_size", Element::Int32, 1},
                                   {"scale", Element::Float32}},
                    .infer =
                        [](const KernelCall &call) {
                          return std::vector{call.inputs[0].type};
                        },
                    .prepare = prepareStretch});
    algorithm = &model.add("algorithm", AttributeProto::STRING);
    algorithm->set_s("fast");
    auto &tile = *model.add("tile_size", AttributeProto::TENSOR).mutable_t();
    tile.set_data_type(onnx::proto::TensorProto::INT32);
    tile.add_dims(2);
    tile.add_int32_data(16);
    tile.add_int32_data(16);
  }

  static Model::Inputs pair(float first, float second) {
    return {{"x", Array::of({Element::Float32, {2}},
                            std::array{first, second}.data())}};
  }

  OneNode model{"example", "Stretch", {"x"}};
  AttributeProto *algorithm;
};

TEST_F(CustomKernelTest, IsHandedItsAttributes) {
  model.add("scale", AttributeProto::FLOAT).set_f(2);
  EXPECT_EQ(model.run(pair(1, 5)), (std::vector<double>{18, 26}));
  EXPECT_FALSE(registerKernel({.name = "example.Stretch"}));
}

TEST_F(CustomKernelTest, ItsErrorsNameTheNode) {
  model.add("scale", AttributeProto::FLOAT).set_f(2);
  EXPECT_EQ(model.refusal(pair(1, -5)),
            "the model: Stretch \"y\": an element is negative");
  algorithm->set_s("slow");
  EXPECT_EQ(model.refusal(pair(1, 5)),
            "the model: Stretch \"y\": no such algorithm");
}

TEST_F(CustomKernelTest, WrongAttributesAreRefusedByName) {
  const auto says = [&](const char *text) {
    return model.refusal(pair(1, 5)).ends_with(text);
  };
  EXPECT_TRUE(says("needs the attribute \"scale\""));
  model.add("scale", AttributeProto::INT).set_i(2);
  EXPECT_TRUE(
      says("attribute \"scale\" must be float32 of rank 0, not int64[]"));
  model.add("colour", AttributeProto::INT);
  EXPECT_TRUE(says("has no attribute \"colour\""));
}

Array wave(const Shape &shape) {
  std::vector<float> elements(countOf(shape));
  for (float phase = 0; float &element : elements)
    element = std::sin(phase += 1.7F);
  return Array::of({Element::Float32, shape}, elements.data());
}

TEST(LayerKernels, AgreeOnEveryInstructionSet) {
  const std::vector<std::pair<OneNode *, Model::Inputs>> cases = [] {
    static OneNode product("", "MatMul", {"x", "w"});
    static OneNode convolution("", "Conv", {"x", "w"});
    static OneNode norm("", "LayerNormalization", {"x", "w"});
    static OneNode softmax("", "Softmax", {"x"});
    static OneNode pool("", "GlobalMaxPool", {"x"});
    return std::vector<std::pair<OneNode *, Model::Inputs>>{
        {&product, {{"x", wave({13, 70})}, {"w", wave({70, 83})}}},
        {&convolution,
         {{"x", wave({1, 7, 15, 14})}, {"w", wave({19, 7, 3, 3})}}},
        {&norm, {{"x", wave({5, 37})}, {"w", wave({37})}}},
        {&softmax, {{"x", wave({19, 37})}}},
        {&pool, {{"x", wave({1, 103, 4, 4})}}}};
  }();
  const int64_t supported = hwy::SupportedTargets();
  for (const auto &[model, inputs] : cases) {
    const std::vector<double> expected = model->run(inputs);
    // The lowest bit is the best target.
    for (int64_t rest = supported; rest != 0; rest &= rest - 1) {
      hwy::SetSupportedTargetsForTest(rest);
      const std::vector<double> found = model->run(inputs);
      for (size_t i = 0; i < expected.size(); ++i)
        ASSERT_NEAR(found[i], expected[i], 1e-4)
            << hwy::TargetName(rest & -rest);
    }
    hwy::SetSupportedTargetsForTest(0);
  }
}

} // namespace
} // namespace plait
