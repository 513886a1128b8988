add_plait_library(PlaitLayers
  Copies.cpp
  Kernels.cpp
  MatmulAndConv.cpp
  Pools.cpp
  Product.cpp
  Rows.cpp
  Simd.cpp
  Weights.cpp

  LINK_LIBS
  PlaitCatalog
  TBB::tbb
  hwy::hwy
)
# Highway includes Simd.cpp again for each instruction set.
target_include_directories(PlaitLayers PRIVATE .)
# Only a reduction may fuse a product with a sum.
target_compile_options(PlaitLayers PRIVATE -ffp-contract=off)
