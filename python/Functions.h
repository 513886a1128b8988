#pragma once

#include <nanobind/nanobind.h>

namespace plait::python {

/// Adds users' functions of tensors, and their kernels, to the module.
void defineFunctions(nanobind::module_ &module);

} // namespace plait::python
