#pragma once

#include "plait/Support/Error.h"

#include <optional>
#include <string>
#include <vector>

/// A Toy program as it was written.
namespace plait::toy {

struct Expression {
  enum class Kind : uint8_t {
    Number,
    Name,
    Tensor,    ///< `[operands...]`
    Struct,    ///< `{operands...}`
    Call,      ///< `text(operands...)`
    Named,     ///< `text = operand`, as an argument.
    Operator,  ///< `text`, with one operand or two.
    Field,     ///< `operand.text`
    Subscript, ///< `first[rest...]`
    Slice,     ///< `start:stop:step`, as a subscript.
    Omitted,   ///< A part of a slice.
  };

  Kind kind = Kind::Omitted;
  SourceLocation at;
  std::string text;
  std::vector<Expression> operands;
  double number = 0;
  /// Of the tree; the parser bounds it, so that any walk may recurse.
  unsigned height = 1;
};

/// A variable, a parameter or a field.
struct Declaration {
  SourceLocation at;
  std::string name;
  /// Empty for a tensor.
  std::string structName;
  std::optional<std::vector<int64_t>> shape;
};

struct Statement {
  enum class Kind : uint8_t {
    Declare,  ///< `variable = value;`
    Assign,   ///< `target = value;`. `a += b` is parsed as `a = a + b`.
    Evaluate, ///< `value;`
    Return,   ///< `return value;`, where it may be omitted.
    If,       ///< `if value { body } else { otherwise }`
    While,    ///< `while value { body }`
    For,      ///< `for variable in value { body }`
    Break,
    Continue,
  };

  Kind kind = Kind::Evaluate;
  SourceLocation at;
  Declaration variable;
  Expression target;
  Expression value;
  std::vector<Statement> body;
  std::vector<Statement> otherwise;
};

struct FunctionDefinition {
  SourceLocation at;
  std::string name;
  std::vector<Declaration> parameters;
  std::vector<Statement> body;
};

struct StructDefinition {
  SourceLocation at;
  std::string name;
  std::vector<Declaration> fields;
};

struct Program {
  std::vector<StructDefinition> structs;
  std::vector<FunctionDefinition> functions;
};

Expected<Program> parse(std::string_view source);

/// The tree as indented text, a node to a line.
std::string dump(const Program &program);

} // namespace plait::toy
