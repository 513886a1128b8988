add_plait_library(PlaitStorage
  Block.cpp
  BlockEncoder.cpp
  BlockTable.cpp
  Chunk.cpp
  ColumnCopy.cpp
  ColumnSummary.cpp
  ColumnTable.cpp
  DistinctSketch.cpp
  FilterChain.cpp
  IntegerSet.cpp
  LeaderFilter.cpp
  NumberedTable.cpp
  OutputColumn.cpp
  Predicate.cpp
  Selection.cpp
  Series.cpp
  Simd.cpp
  Slice.cpp
  SliceScan.cpp
  TableEdits.cpp

  LINK_LIBS
  PlaitSupport
  TBB::tbb
  hwy::hwy
)
# Highway includes Simd.cpp once per instruction set.
target_include_directories(PlaitStorage PRIVATE .)
