#include "plait/Frontend/Toy/Ast.h"

#include "llvm/Support/InterleavedRange.h"

#include <array>
#include <format>

namespace plait::toy {
namespace {

std::string describe(const Declaration &declaration) {
  if (!declaration.structName.empty())
    return declaration.structName + " " + declaration.name;
  if (!declaration.shape)
    return declaration.name;
  return declaration.name +
         llvm::interleaved(*declaration.shape, ", ", "<", ">").str();
}

class Dumper {
public:
  std::string text;

  void write(const StructDefinition &definition) {
    line(0, "Struct", definition.name, definition.at);
    for (const Declaration &field : definition.fields)
      line(1, "Field", describe(field), field.at);
  }

  void write(const FunctionDefinition &function) {
    line(0, "Function", function.name, function.at);
    for (const Declaration &parameter : function.parameters)
      line(1, "Parameter", describe(parameter), parameter.at);
    write(function.body, 1);
  }

private:
  void write(const std::vector<Statement> &block, size_t depth) {
    static constexpr std::array kNames = {"Declare", "Assign", "Evaluate",
                                          "Return",  "If",     "While",
                                          "For",     "Break",  "Continue"};
    for (const Statement &statement : block) {
      line(depth, kNames[static_cast<size_t>(statement.kind)],
           describe(statement.variable), statement.at);
      for (const Expression *part : {&statement.target, &statement.value})
        if (part->kind != Expression::Kind::Omitted)
          write(*part, depth + 1);
      write(statement.body, depth + 1);
      if (!statement.otherwise.empty())
        line(depth, "Else", "", {});
      write(statement.otherwise, depth + 1);
    }
  }

  void write(const Expression &expression, size_t depth) {
    static constexpr std::array kNames = {
        "Number",   "Name",  "Tensor",    "Struct", "Call",   "Named",
        "Operator", "Field", "Subscript", "Slice",  "Omitted"};
    line(depth, kNames[static_cast<size_t>(expression.kind)],
         expression.kind == Expression::Kind::Number
             ? std::format("{}", expression.number)
             : expression.text,
         expression.at);
    for (const Expression &operand : expression.operands)
      write(operand, depth + 1);
  }

  void line(size_t depth, const char *kind, const std::string &detail,
            SourceLocation at) {
    text.append(2 * depth, ' ').append(kind);
    if (!detail.empty())
      text += " " + detail;
    if (at)
      text += std::format(" @{}:{}", at.line, at.column);
    text += '\n';
  }
};

} // namespace

std::string dump(const Program &program) {
  Dumper dumper;
  for (const StructDefinition &definition : program.structs)
    dumper.write(definition);
  for (const FunctionDefinition &function : program.functions)
    dumper.write(function);
  return dumper.text;
}

} // namespace plait::toy
