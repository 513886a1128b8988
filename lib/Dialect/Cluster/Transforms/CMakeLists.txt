add_mlir_library(PlaitClusterTransforms
  CutFragments.cpp
  Exchanges.cpp
  PlaceJoins.cpp

  DISABLE_INSTALL
  LINK_LIBS PUBLIC
  PlaitCluster
  PlaitRelTransforms
)
plait_compiler_library(PlaitClusterTransforms Ir)
# For the optimiser's own tools.
target_include_directories(obj.PlaitClusterTransforms PRIVATE ../..)
