add_mlir_library(PlaitToyFrontend
  Ast.cpp
  GenerateCalls.cpp
  GenerateExpressions.cpp
  GenerateProgram.cpp
  GenerateStatements.cpp
  Lexer.cpp
  Parser.cpp

  DISABLE_INSTALL
  LINK_LIBS PUBLIC
  PlaitSupport
  PlaitToy
)
plait_compiler_library(PlaitToyFrontend Ir)
