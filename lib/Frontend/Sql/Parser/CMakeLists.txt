add_plait_library(PlaitSqlParser
  Lexer.cpp
  ParseExpression.cpp
  ParsePrimary.cpp
  ParseQuery.cpp
  ParseSelect.cpp
  ParseStatement.cpp
  ParseType.cpp
  TokenCursor.cpp

  LINK_LIBS
  PlaitSupport
)
target_compile_options(PlaitSqlParser PRIVATE -fno-exceptions)
