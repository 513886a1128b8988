add_plait_unit_test(FrontendTest BinderTest.cpp Harness.cpp ParserTest.cpp
  LINK_LIBS PlaitSqlFrontend GTest::gmock)
