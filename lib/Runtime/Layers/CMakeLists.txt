add_plait_library(PlaitLayers
  Weights.cpp

  LINK_LIBS
  PlaitCatalog
  TBB::tbb
  hwy::hwy
)
