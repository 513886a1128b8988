add_plait_unit_test(SupportTests
  CalendarTest.cpp
  DatumTest.cpp
  MemoryTest.cpp
  MessagesTest.cpp
  NestedTest.cpp
  SpellingTest.cpp

  LINK_LIBS
  PlaitSupport
)
