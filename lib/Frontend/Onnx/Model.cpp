#include "plait/Frontend/Onnx/Model.h"

#include "plait/Support/Text.h"

#include <format>

namespace plait::onnx {

static std::string spellShape(const std::vector<Port::Axis> &shape) {
  std::string text;
  for (const Port::Axis &axis : shape) {
    text += text.empty() ? "" : ", ";
    if (axis.extent)
      text += std::to_string(*axis.extent);
    else
      text += axis.name.empty() ? "?" : printable(axis.name);
  }
  return "[" + text + "]";
}

std::string Port::spell() const {
  const std::string tensor =
      std::string(nameOf(element)) + (shape ? spellShape(*shape) : "[...]");
  const std::string map =
      std::format("map({}, {})", nameOf(keys), nameOf(element));
  switch (kind) {
  case Kind::Tensor:
    return printable(name) + " " + tensor;
  case Kind::Map:
    return printable(name) + " " + map;
  case Kind::Maps:
    return printable(name) + " sequence(" + map + ")";
  case Kind::Sequence:
    return printable(name) + " sequence(" + tensor + ")";
  case Kind::Unknown:
    break;
  }
  return printable(name);
}

std::string Model::signature() const {
  const auto list = [](const std::vector<Port> &ports) {
    std::string text;
    for (const Port &port : ports)
      text += (text.empty() ? "" : ", ") + port.spell();
    return "(" + text + ")";
  };
  return list(graph.inputs) + " -> " + list(graph.outputs);
}

} // namespace plait::onnx
