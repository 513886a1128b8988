#pragma once

#include "plait/Catalog/UserFunction.h"
#include "plait/Frontend/Onnx/Model.h"

namespace plait::engine {

/// The model that `definition` holds, as a function of rows. Never throws.
Expected<ModelFunctionPtr>
makeModelFunction(onnx::ModelPtr model, const FunctionDefinition &definition);

} // namespace plait::engine
