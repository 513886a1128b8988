set(manual ${PROJECT_SOURCE_DIR}/docs/functions.md)

add_library(PlaitManual OBJECT Manual.cpp)
add_executable(plait-function-manual EXCLUDE_FROM_ALL PrintManual.cpp)
target_link_libraries(plait-function-manual PRIVATE PlaitManual PlaitCatalog)
add_custom_target(function-manual COMMAND plait-function-manual > ${manual})

add_plait_unit_test(CatalogTests
  CastTest.cpp
  FunctionTableTest.cpp
  PatternTest.cpp

  LINK_LIBS
  PlaitCatalog
  PlaitManual
)
target_compile_definitions(CatalogTests PRIVATE PLAIT_MANUAL="${manual}")

if(TARGET Plait)
  add_plait_unit_test(FunctionExampleTests ExampleTest.cpp LINK_LIBS Plait)
endif()
