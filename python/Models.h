#pragma once

#include <nanobind/nanobind.h>

namespace plait::python {

/// Adds what `plait.load_model` is made of.
void defineModels(nanobind::module_ &module);

} // namespace plait::python
