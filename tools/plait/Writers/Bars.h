#pragma once

#include <string>

namespace plait::shell {

/// A bar of that many cells, to an eighth of one. It takes `ceil(cells)`
/// columns.
std::string drawBar(double cells);

/// Draws numbers as bars that start from one axis.
class BarScale {
public:
  /// Makes room for a number. One that is not finite gets no bar.
  void include(double number);
  /// At most `width` columns.
  std::string draw(double number, size_t width) const;

private:
  double least = 0;
  double most = 0;
};

} // namespace plait::shell
