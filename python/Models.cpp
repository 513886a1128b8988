#include "Models.h"

#include "EngineCall.h"

#include "plait/Model.h"

#include <nanobind/ndarray.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

namespace nb = nanobind;

namespace plait::python {
namespace {

using model::Array;
using model::Element;

/// An input's name, its element's number, its shape, and a contiguous NumPy
/// array or a list of bytes.
using Input = std::tuple<std::string, uint8_t, model::Shape, nb::object>;

/// Names and strings cross as bytes, since a model's need not be UTF-8.
nb::bytes bytesOf(std::string_view text) {
  return nb::bytes(text.data(), text.size());
}

std::string textOf(nb::handle object) {
  const auto bytes = nb::cast<nb::bytes>(object);
  return {bytes.c_str(), bytes.size()};
}

/// Borrows the numbers.
Array toArray(const Input &input) {
  const auto &[name, element, shape, data] = input;
  if (static_cast<Element>(element) != Element::String)
    return {{static_cast<Element>(element), shape},
            nb::cast<nb::ndarray<nb::ro, nb::c_contig>>(data, false).data()};
  std::vector<std::string> strings;
  for (const nb::handle text : data)
    strings.push_back(textOf(text));
  return Array::ofStrings(shape, std::move(strings));
}

/// Gives the element's name, the shape, and an array of bytes or a list of
/// them.
nb::object toPython(const Array &array) {
  nb::object data;
  if (array.type.element == Element::String) {
    nb::list strings;
    for (const std::string_view text : array.strings())
      strings.append(bytesOf(text));
    data = strings;
  } else {
    const nb::capsule owner(new Array(array), [](void *kept) noexcept {
      delete static_cast<Array *>(kept);
    });
    data = nb::ndarray<nb::numpy, uint8_t>(const_cast<void *>(array.data),
                                           {array.type.bytes()}, owner)
               .cast();
  }
  return nb::make_tuple(nameOf(array.type.element), array.type.shape, data);
}

nb::list toPython(const std::vector<Model::Port> &ports) {
  nb::list described;
  for (const Model::Port &port : ports)
    described.append(
        nb::make_tuple(bytesOf(port.name), nameOf(port.element),
                       port.keys ? toPython(*port.keys) : nb::none()));
  return described;
}

nb::list run(const Model &model, const std::vector<Input> &given,
             const std::vector<std::string> &wanted) {
  Model::Inputs inputs;
  for (const Input &input : given)
    inputs[std::get<std::string>(input)] = toArray(input);
  std::vector<Model::Output> outputs;
  std::atomic<bool> cancelled = false;
  callInterruptibly([&] { cancelled = true; },
                    [&] { outputs = model.run(inputs, wanted, cancelled); });
  nb::list results;
  for (const Model::Output &output : outputs)
    results.append(
        nb::make_tuple(toPython(output.values),
                       output.keys ? toPython(*output.keys) : nb::none()));
  return results;
}

} // namespace

void defineModels(nb::module_ &module) {
  nb::class_<Model>(module, "Model")
      .def_prop_ro("inputs",
                   [](const Model &self) { return toPython(self.inputs()); })
      .def_prop_ro("outputs",
                   [](const Model &self) { return toPython(self.outputs()); })
      .def_prop_ro("signature", &Model::signature)
      .def("run", run);

  module.def("load_model",
             [](const nb::bytes &source, bool isPath, unsigned threads) {
               const std::string_view bytes(source.c_str(), source.size());
               const WithoutGil released;
               return isPath ? Model::load(std::string(bytes), threads)
                             : Model::fromBytes(bytes, threads);
             });
}

} // namespace plait::python
