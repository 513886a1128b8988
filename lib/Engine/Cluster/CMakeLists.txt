# The files that touch IR. The others throw, and are listed in the folder above.
add_mlir_library(PlaitFragments
  Attachments.cpp
  Fragments.cpp

  PARTIAL_SOURCES_INTENDED
  DISABLE_INSTALL
  LINK_LIBS PUBLIC
  PlaitClusterTransforms
  PlaitCompiler
)
plait_compiler_library(PlaitFragments Ir)
