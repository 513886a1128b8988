#include "plait/Catalog/CustomKernel.h"

#include "plait/Support/ForkGuard.h"
#include "plait/Support/Text.h"

#include <format>
#include <mutex>

namespace plait::model {
namespace {

struct Registry {
  ForkSafeMutex mutex;
  std::map<std::string, CustomKernel, std::less<>> kernels;
};

/// Never destroyed, since a plugin that it points into may be unloaded first.
Registry &registry() {
  static auto *const instance = new Registry;
  return *instance;
}

} // namespace

bool registerKernel(CustomKernel kernel) {
  const std::scoped_lock lock(registry().mutex);
  const std::string name = kernel.name;
  return registry().kernels.emplace(name, std::move(kernel)).second;
}

const CustomKernel *findKernel(std::string_view name) {
  const std::scoped_lock lock(registry().mutex);
  const auto found = registry().kernels.find(name);
  return found == registry().kernels.end() ? nullptr : &found->second;
}

std::optional<Error> CustomKernel::check(const Attributes &given) const {
  for (const auto &[key, value] : given) {
    const auto wanted = std::ranges::find(attributes, key, &Attribute::name);
    if (wanted == attributes.end())
      return Error(std::format(R"(kernel "{}" has no attribute "{}")", name,
                               printable(key)));
    if (value.type.element != wanted->element ||
        std::ssize(value.type.shape) != wanted->rank)
      return Error(std::format(
          R"(attribute "{}" must be {} of rank {}, not {})", key,
          nameOf(wanted->element), wanted->rank, value.type.spell()));
  }
  for (const Attribute &wanted : attributes)
    if (wanted.isRequired && !given.contains(wanted.name))
      return Error(std::format(R"(kernel "{}" needs the attribute "{}")", name,
                               wanted.name));
  return std::nullopt;
}

} // namespace plait::model
