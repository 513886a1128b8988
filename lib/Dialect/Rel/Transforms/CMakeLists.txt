add_mlir_library(PlaitRelTransforms
  Pipeline.cpp

  PARTIAL_SOURCES_INTENDED
  DISABLE_INSTALL
  LINK_LIBS PUBLIC
  PlaitRelAnalysis
)
plait_compiler_library(PlaitRelTransforms Ir)
