#pragma once

#include "plait/Plait.h"

#include <nanobind/nanobind.h>

namespace plait::python {

/// Makes a scheduler of a `plait._cluster.Scheduler`.
std::shared_ptr<cluster::Scheduler> schedulerOf(nanobind::object scheduler);

void defineCluster(nanobind::module_ &module);

} // namespace plait::python
