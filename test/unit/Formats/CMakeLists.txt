add_plait_unit_test(FormatsTest
  ArrowTables.cpp
  ArrowTest.cpp
  ParquetTest.cpp
  SnappyTest.cpp

  LINK_LIBS
  PlaitFormats
  PlaitScanOracle
)
target_compile_definitions(FormatsTest PRIVATE
  PLAIT_INPUTS="${CMAKE_CURRENT_SOURCE_DIR}/Inputs")
