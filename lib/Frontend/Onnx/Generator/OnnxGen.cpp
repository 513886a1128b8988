// Writes out what the importer needs of the ONNX library: its file format, and
// each operator's schema and function body.
//
// Plait cannot load that library itself. Protobuf lets a process register a
// message type only once, so `import onnx` in Python would then abort.

#include <absl/strings/escaping.h>
#include <absl/strings/str_replace.h>
#include <onnx/defs/schema.h>

#include <format>
#include <fstream>
#include <iostream>

namespace {

using onnx::OpSchema;

/// In a package of ours, and for the lite runtime, which registers nothing.
void writeFormat(std::ostream &out) {
  out << absl::StrReplaceAll(
             onnx::ModelProto::descriptor()->file()->DebugString(),
             {{"package onnx;", "package plait.onnx.proto;"},
              {" .onnx.", " .plait.onnx.proto."},
              {"option optimize_for = LITE_RUNTIME;", ""}})
      << "option optimize_for = LITE_RUNTIME;\n";
}

/// A bit for each tensor type, by its number in `TensorProto.DataType`.
uint64_t tensorTypesOf(const OpSchema::FormalParameter &input) {
  uint64_t types = 0;
  for (const onnx::DataType name : input.GetTypes()) {
    const onnx::TypeProto &type = onnx::Utils::DataTypeUtils::ToTypeProto(name);
    if (type.has_tensor_type())
      types |= uint64_t{1} << type.tensor_type().elem_type();
  }
  return types;
}

/// Empty unless the operator has a body that serves every node.
std::string bodyOf(const OpSchema &schema) {
  if (!schema.HasFunction())
    return "";
  onnx::FunctionProto body =
      *schema.GetFunction(schema.function_opset_versions().front());
  body.clear_doc_string();
  for (const auto &[name, attribute] : schema.attributes())
    if (attribute.default_value.has_type())
      *body.add_attribute_proto() = attribute.default_value;
  return body.SerializeAsString();
}

void writeSchemas(std::ostream &out) {
  std::vector<OpSchema> schemas =
      onnx::OpSchemaRegistry::get_all_schemas_with_history();
  std::ranges::sort(schemas, {}, [](const OpSchema &schema) {
    return std::tuple(schema.domain(), schema.Name(), schema.since_version());
  });
  std::string inputs;
  std::string attributes;
  size_t inputCount = 0;
  size_t attributeCount = 0;
  std::string rows;
  for (const OpSchema &schema : schemas) {
    rows +=
        std::format("{{\"{}\", \"{}\", {}, {}, {}, {}, {{kInputs + {}, {}}}, "
                    "{{kAttributes + {}, {}}}, \"{}\"sv}},\n",
                    schema.domain(), schema.Name(), schema.since_version(),
                    schema.min_input(), schema.max_input(), schema.max_output(),
                    inputCount, schema.inputs().size(), attributeCount,
                    schema.attributes().size(), absl::CEscape(bodyOf(schema)));
    for (const OpSchema::FormalParameter &input : schema.inputs())
      inputs += std::format("{{\"{}\", \"{}\", {}, {}}},\n", input.GetName(),
                            input.GetIsHomogeneous() ? input.GetTypeStr() : "",
                            tensorTypesOf(input),
                            input.GetOption() == OpSchema::Optional);
    for (const auto &[name, attribute] : schema.attributes())
      attributes +=
          std::format("{{\"{}\", {}, {}}},\n", name,
                      static_cast<int>(attribute.type), attribute.required);
    inputCount += schema.inputs().size();
    attributeCount += schema.attributes().size();
  }
  out << "constexpr Schema::Input kInputs[] = {\n"
      << inputs << "};\nconstexpr Schema::Attribute kAttributes[] = {\n"
      << attributes << "};\nconstexpr Schema kSchemas[] = {\n"
      << rows << "};\n";
}

} // namespace

int main(int argc, char **argv) try {
  if (argc != 3) {
    std::cerr << "usage: plait-onnx-gen FORMAT.proto SCHEMAS.inc\n";
    return 2;
  }
  std::ofstream format(argv[1]);
  std::ofstream schemas(argv[2]);
  writeFormat(format);
  writeSchemas(schemas);
  return format.flush() && schemas.flush() ? 0 : 1;
} catch (const std::exception &error) {
  std::cerr << error.what() << '\n';
  return 1;
}
