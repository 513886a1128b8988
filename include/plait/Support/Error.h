#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace plait {

/// A place in a source text. Both count from 1, the column in bytes; line 0
/// means "nowhere".
struct SourceLocation {
  uint32_t line = 0;
  uint32_t column = 0;

  explicit operator bool() const { return line != 0; }
};

/// A mistake in a statement or in its data. The runtime half throws it; the
/// compiler half, which is built without exceptions, returns it in `Expected`.
class Error : public std::runtime_error {
public:
  explicit Error(const std::string &message, SourceLocation location = {})
      : std::runtime_error(message), place(location) {}

  SourceLocation location() const { return place; }

  /// The same error, its message now giving `name:line:column`, that line of
  /// `source` and a caret. An error without a location is returned as it is.
  Error quoting(std::string_view name, std::string_view source) const;

private:
  SourceLocation place;
};

/// A value, or the reason why there is none.
template <typename T>
class [[nodiscard]] Expected {
public:
  template <std::convertible_to<T> U>
  Expected(U &&value) : state(std::in_place_index<0>, std::forward<U>(value)) {}
  Expected(Error error) : state(std::in_place_index<1>, std::move(error)) {}

  explicit operator bool() const { return state.index() == 0; }
  T &operator*() { return *std::get_if<0>(&state); }
  T *operator->() { return std::get_if<0>(&state); }
  const Error &error() const { return *std::get_if<1>(&state); }

private:
  std::variant<T, Error> state;
};

/// The candidate that `name` most likely misspells, if any is close.
std::optional<std::string> nearestName(std::string_view name,
                                       const std::vector<std::string> &among);

/// `; did you mean "x"?` for the nearest name, or nothing.
std::string suggestion(std::string_view name,
                       const std::vector<std::string> &among);

} // namespace plait
