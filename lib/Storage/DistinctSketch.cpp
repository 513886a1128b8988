#include "DistinctSketch.h"

#include <cmath>

namespace plait::storage {

void DistinctSketch::merge(const DistinctSketch &other) {
  for (size_t i = 0; i < registers.size(); ++i)
    registers[i] = std::max(registers[i], other.registers[i]);
}

double DistinctSketch::estimate() const {
  const auto size = static_cast<double>(registers.size());
  double sum = 0;
  for (const uint8_t run : registers)
    sum += 1 / static_cast<double>(uint64_t{1} << run);
  const double harmonic = 0.7213 / (1 + 1.079 / size) * size * size / sum;
  // While many registers are unused, their number says more.
  const auto unused = static_cast<double>(std::ranges::count(registers, 0));
  if (harmonic <= 2.5 * size && unused > 0)
    return size * std::log(size / unused);
  return harmonic;
}

} // namespace plait::storage
