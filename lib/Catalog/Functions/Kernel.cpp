#include "Kernel.h"

#include "Utf8.h"
#include "plait/Support/Text.h"

namespace plait::functions {

Failure fail(KernelContext &context, std::initializer_list<Text> pieces) {
  std::string message;
  for (const Text piece : pieces)
    message += piece;
  context.fail(std::move(message));
  return {};
}

Failure outOfRange(KernelContext &context, Text what) {
  return fail(context, {what, " out of range"});
}

std::string quote(Text text) {
  constexpr size_t kMostCharacters = 100;
  const Text shown = firstCharacters(text, kMostCharacters);
  return '"' + printable(shown) + (shown.size() < text.size() ? "...\"" : "\"");
}

} // namespace plait::functions
