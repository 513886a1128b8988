add_mlir_dialect_library(PlaitCluster
  ClusterOps.cpp

  DISABLE_INSTALL
  LINK_LIBS PUBLIC
  PlaitRel
)
plait_compiler_library(PlaitCluster Ir)
