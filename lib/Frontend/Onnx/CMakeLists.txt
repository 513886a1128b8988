add_subdirectory(Generator)

add_mlir_library(PlaitOnnxFrontend
  Import.cpp
  Importer.cpp
  Model.cpp
  Node.cpp
  Operators/Custom.cpp
  Operators/Elementwise.cpp
  Operators/Features.cpp
  Operators/Indexing.cpp
  Operators/LinearModels.cpp
  Operators/Normalizations.cpp
  Operators/Products.cpp
  Operators/Reductions.cpp
  Operators/Scores.cpp
  Operators/Shapes.cpp
  Operators/Trees.cpp
  Operators/Windows.cpp
  Reader.cpp
  Resolver.cpp
  Schema.cpp

  DISABLE_INSTALL
  LINK_LIBS PUBLIC
  PlaitAIBuilder
  PlaitOnnxFormat
)
plait_compiler_library(PlaitOnnxFrontend Linalg)
add_dependencies(obj.PlaitOnnxFrontend PlaitOnnxIncGen)
