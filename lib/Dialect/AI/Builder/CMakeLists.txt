add_mlir_dialect_library(PlaitAIBuilder
  Bodies.cpp
  Evaluator.cpp
  Scalar.cpp
  TensorBuilder.cpp
  Updates.cpp
  Windows.cpp

  DISABLE_INSTALL
  LINK_LIBS PUBLIC
  PlaitAI
)
plait_compiler_library(PlaitAIBuilder Linalg)
