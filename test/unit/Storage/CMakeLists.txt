add_library(PlaitScanOracle STATIC ScanOracle.cpp)
target_include_directories(PlaitScanOracle PUBLIC .)
target_link_libraries(PlaitScanOracle PUBLIC PlaitStorage GTest::gmock rapidcheck)

add_plait_unit_test(StorageTest ColumnTableTest.cpp LINK_LIBS PlaitScanOracle)
