add_plait_library(PlaitSqlParser
  Lexer.cpp
  ParseChanges.cpp
  ParseExpression.cpp
  ParseFiles.cpp
  ParseFunction.cpp
  ParseLambdas.cpp
  ParseNested.cpp
  ParsePivot.cpp
  ParsePrimary.cpp
  ParseQuery.cpp
  ParseSelect.cpp
  ParseStatement.cpp
  ParseType.cpp
  ParseWindows.cpp
  TokenCursor.cpp

  LINK_LIBS
  PlaitSupport
)
target_compile_options(PlaitSqlParser PRIVATE -fno-exceptions)
