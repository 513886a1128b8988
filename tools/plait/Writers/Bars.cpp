#include "Bars.h"

#include <algorithm>
#include <cmath>

namespace plait::shell {

std::string drawBar(double cells) {
  constexpr const char *kEighths[] = {"▏", "▎", "▍", "▌", "▋", "▊", "▉", "█"};
  std::string bar;
  for (auto left = static_cast<long>(std::ceil(cells * 8)); left > 0; left -= 8)
    bar += kEighths[std::min(left, 8L) - 1];
  return bar;
}

void BarScale::include(double number) {
  if (!std::isfinite(number))
    return;
  least = std::min(least, number);
  most = std::max(most, number);
}

std::string BarScale::draw(double number, size_t width) const {
  if (!std::isfinite(number) || number == 0 || width < 2)
    return "";
  // Dividing first keeps the largest doubles from overflowing.
  const double largest = std::max(most, -least);
  const double span = most / largest - least / largest;
  // Rounding the axis to a column may take one more.
  const size_t room = least < 0 ? width - 1 : width;
  const auto cellsOf = [&](double size) {
    return size / largest / span * room;
  };
  const double axis = std::ceil(cellsOf(-least));
  if (number > 0)
    return std::string(static_cast<size_t>(axis), ' ') +
           drawBar(cellsOf(number));
  // No characters fill a cell in eighths from the right.
  const double cells = std::max(1.0, std::round(cellsOf(-number)));
  return std::string(static_cast<size_t>(std::max(axis - cells, 0.0)), ' ') +
         drawBar(cells);
}

} // namespace plait::shell
