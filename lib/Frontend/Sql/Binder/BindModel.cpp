#include "Binder.h"

#include "plait/Catalog/Cast.h"
#include "plait/Catalog/ConstantContext.h"
#include "plait/Dialect/Sql/IR/Invoke.h"

#include "llvm/Support/InterleavedRange.h"

#include <limits>

namespace plait::frontend {
namespace {

using Input = ModelFunction::Input;

std::string spell(const Input &input) {
  if (input.isOpen)
    return input.element.str() + "[]";
  return input.size == 1 ? input.element.str()
                         : LogicalType::array(input.element, input.size).str();
}

LogicalType resultType(const RowModel &model) {
  return model.outputs.size() == 1 ? model.outputs.front().type
                                   : LogicalType::structOf(model.outputs);
}

/// Fills a model's inputs with a call's arguments.
class ModelCall {
public:
  ModelCall(ScalarBuilder &b, const ModelFunction &model, std::string name,
            std::string hint)
      : b(b), model(model), name(std::move(name)), hint(std::move(hint)) {}

  /// Gives for each input one array, or its scalars. `named` has an argument,
  /// or null, for each input.
  std::vector<Scalars> match(ArrayRef<Scalar> positional,
                             ArrayRef<Scalar> named) {
    const size_t given = positional.size();
    std::vector<Scalars> filled;
    for (const auto [i, input] : llvm::enumerate(model.inputs)) {
      if (named[i] && !positional.empty())
        fail(inQuotes(input.name) + " is given twice");
      else if (named[i])
        filled.push_back({named[i]});
      else if (positional.empty())
        fail(inQuotes(name) + " is given nothing for " + inQuotes(input.name));
      else
        filled.emplace_back(take(input, positional, named.drop_front(i + 1)));
      if (b.reporter.failure())
        return {};
    }
    if (!positional.empty())
      fail(inQuotes(name) + " is given " + counted(given, "argument") +
           ", which is " + Twine(positional.size()) + " too many");
    return filled;
  }

  void checkSize(const Input &input, int64_t size, bool isArray) {
    if (size == input.size ||
        (input.isOpen && size > 0 && size % input.size == 0))
      return;
    fail(inQuotes(input.name) + " takes " +
         (input.isOpen ? "a multiple of " : "") + counted(input.size, "value") +
         ", not " + (isArray ? "an array of " : "") + Twine(size));
  }

  void checkType(const Input &input, Scalar value) {
    const LogicalType type = typeOf(value);
    const LogicalType element = type.isSequence() ? type.element() : type;
    const bool fits = input.element.id == TypeId::Text
                          ? element.id == TypeId::Text
                          : element.isNumeric() ||
                                element.id == TypeId::Boolean ||
                                spellsNumber(value);
    if (!fits && element.id != TypeId::Null)
      fail(inQuotes(input.name) + " takes " + spell(input) + ", not " +
           type.str());
  }

  /// Adds the elements that the model relies on to `inputs`.
  ModelArgument passScalars(const Input &input, ArrayRef<Scalar> values,
                            ArrayRef<Reliance> reliance) {
    Scalars used;
    for (const auto [value, how] : llvm::zip(values, reliance))
      if (how != Reliance::None)
        used.push_back(value);
    const LogicalType type =
        passedType(input, llvm::all_of(used, [](Scalar value) {
                     return typeOf(value).id == TypeId::Real;
                   }));
    const Scalar nan =
        b.constant({type.isFloat() ? type : TypeId::Double,
                    Datum::of(std::numeric_limits<double>::quiet_NaN())});
    for (const auto [value, how] : llvm::zip(values, reliance)) {
      if (how == Reliance::None)
        continue;
      Scalar passed = value;
      if (typeOf(passed).id == TypeId::Boolean)
        passed = castTo(b, passed, TypeId::Integer);
      passed = castTo(b, passed, type);
      if (how == Reliance::Optional)
        passed = b.make<sql::CoalesceOp>(b.irType(type), Scalars{passed, nan});
      inputs.push_back(passed);
    }
    return {type};
  }

  ModelArgument passArray(const Input &input, Scalar array,
                          ArrayRef<Reliance> reliance) {
    const LogicalType type = typeOf(array);
    const LogicalType element =
        passedType(input, type.element().id == TypeId::Real);
    if (llvm::count(reliance, Reliance::None) == std::ssize(reliance))
      return {element};
    if (element.id == TypeId::Text)
      return passScalars(input, elementsOf(input, array, reliance.size()),
                         reliance);
    if (type.element().id == TypeId::Boolean)
      array = castTo(b, array, type.withMembers({{"", TypeId::Integer}}));
    array = castTo(b, array, type.withMembers({{"", element}}));
    std::string essential;
    for (const Reliance how : reliance)
      essential += how == Reliance::Essential ? '!' : '.';
    if (llvm::is_contained(essential, '.'))
      array = callGeneric(b, "fill_missing", {array, b.constant(essential)});
    inputs.push_back(array);
    lengths.push_back(std::ssize(reliance));
    return {element, /*isArray=*/true};
  }

  /// What `sql.invoke` takes.
  Scalars inputs;
  SmallVector<int64_t> lengths;

private:
  void fail(const Twine &message) { b.fail(message + hint); }

  /// Moves one input's arguments out of `rest`.
  ArrayRef<Scalar> take(const Input &input, ArrayRef<Scalar> &rest,
                        ArrayRef<Scalar> namedLater) {
    const size_t later = llvm::count(namedLater, Scalar());
    const size_t spare = rest.size() > later ? rest.size() - later : 1;
    const LogicalType first = typeOf(rest.front());
    size_t count = input.isOpen ? spare : input.size;
    // A bare NULL stands for a whole array where scalars would run short.
    if (first.isSequence() || !input.takesScalars ||
        (first.id == TypeId::Null && count > spare))
      count = 1;
    const ArrayRef<Scalar> taken = rest.take_front(count);
    rest = rest.drop_front(taken.size());
    if (taken.size() > 1 && llvm::any_of(taken, [](Scalar value) {
          return typeOf(value).isSequence();
        }))
      fail(inQuotes(input.name) + " takes scalars or one array, not both");
    return taken;
  }

  bool spellsNumber(Scalar value) const {
    ConstantContext context;
    Datum number;
    const sql::LiteralAttr literal = sql::asLiteral(value);
    return literal && b.untypedAt(value) &&
           castDatum(context, TypeId::Text, TypeId::Double, literal.getDatum(),
                     number) == KernelStatus::Done;
  }

  /// The kernel rounds floats itself: a cast to REAL would raise on overflow.
  static LogicalType passedType(const Input &input, bool areSingle) {
    if (!input.element.isFloat())
      return input.element;
    return areSingle ? TypeId::Real : TypeId::Double;
  }

  /// Strings do not lie side by side in an array, so they are passed one by
  /// one.
  Scalars elementsOf(const Input &input, Scalar array, size_t count) {
    const Scalar differs =
        compare(b, sql::Predicate::Ne, callFunction(b, "cardinality", {array}),
                b.constant(static_cast<int64_t>(count)));
    const Scalar error = b.make<sql::RaiseOp>(
        array.getType(), inQuotes(input.name) + " takes an array of " +
                             counted(count, "value") + hint);
    const Scalar checked = b.choose(differs, error, array);
    Scalars elements;
    for (int64_t i = 1; std::cmp_less_equal(i, count); ++i)
      elements.push_back(
          callFunction(b, "list_extract", {checked, b.constant(i)}));
    return elements;
  }

  ScalarBuilder &b;
  const ModelFunction &model;
  std::string name;
  /// Ends each error's message.
  std::string hint;
};

} // namespace

std::vector<std::pair<std::string, std::string>>
Binder::describeModel(const ModelFunction &model) {
  std::vector<std::pair<std::string, std::string>> lines;
  std::vector<int64_t> sizes;
  for (const Input &input : model.inputs) {
    lines.emplace_back(input.name, spell(input));
    if (!input.isOpen)
      sizes.push_back(input.size);
  }
  std::string result = "depends on the lengths of the arguments";
  if (sizes.size() == model.inputs.size())
    if (Expected<RowModelPtr> row = model.specialize(sizes))
      result = resultType(**row).str();
  lines.emplace_back("(result)", result);
  return lines;
}

Scalar Binder::bindModelCall(const ast::Call &call, const Expr &expr,
                             Scope &scope, const UserFunction &function) {
  const ModelFunction &model = *function.model;
  const std::string &name = function.definition.name;
  std::vector<std::string> names;
  std::vector<std::string> parameters;
  for (const Input &input : model.inputs) {
    names.push_back(input.name);
    parameters.push_back(input.name + " " + spell(input));
  }
  const std::string hint =
      "; the signature is " +
      printable(name + llvm::interleaved(parameters, ", ", "(", ")").str());

  ModelCall filler(scalars, model, name, hint);
  const Scalars positional = bindPositional(call, expr, scope);
  std::vector<Scalars> filled =
      filler.match(positional, bindNamed(call, expr, scope, name, names, hint));
  std::vector<int64_t> sizes;
  for (auto [input, values] : llvm::zip(model.inputs, filled)) {
    for (const Scalar value : values)
      filler.checkType(input, value);
    Scalar &first = values.front();
    if (values.size() == 1 && typeOf(first).id == TypeId::Null &&
        (input.size > 1 || !input.takesScalars))
      first = scalars.null(LogicalType::array(input.element, input.size));
    const bool isArray = typeOf(first).isSequence();
    std::optional<int64_t> size =
        isArray ? evidentLength(first) : std::ssize(values);
    if (!size && input.isOpen)
      size = sampleLength(first, /*readDirectly=*/true);
    if (!size && input.isOpen)
      size = sampleLength(first, /*readDirectly=*/false);
    sizes.push_back(size.value_or(input.size));
    filler.checkSize(input, sizes.back(), isArray);
  }
  if (reporter.failure())
    return scalars.null();

  Expected<RowModelPtr> row = model.specialize(sizes);
  if (!row)
    return scalars.fail(row.error().what() + hint);
  std::vector<ModelArgument> arguments;
  for (const auto [input, values, reliance] :
       llvm::zip(model.inputs, filled, (*row)->reliance))
    arguments.push_back(typeOf(values.front()).isSequence()
                            ? filler.passArray(input, values.front(), reliance)
                            : filler.passScalars(input, values, reliance));
  KernelRecipe recipe = (*row)->call(arguments);
  recipe.origin.function = name;
  for (const auto [argument, size] : llvm::zip(arguments, sizes))
    recipe.origin.arguments.push_back(
        {argument.element, size, argument.isArray});
  const std::string kernel = recipe.name;
  const Scalar result = invoke(std::move(recipe), resultType(**row),
                               filler.inputs, filler.lengths);
  if (!reporter.failure() && !filler.lengths.empty())
    module->lookupSymbol(kernel)->setAttr(
        sql::kKernelHint, mlir::StringAttr::get(module->getContext(), hint));
  return result;
}

} // namespace plait::frontend
