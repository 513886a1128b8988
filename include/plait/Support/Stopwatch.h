#pragma once

#include <chrono>

namespace plait {

/// Adds the seconds for which it lives to a total.
class Stopwatch {
public:
  explicit Stopwatch(double &total) : total(total) {}
  ~Stopwatch() {
    total += std::chrono::duration<double>(Clock::now() - start).count();
  }

private:
  using Clock = std::chrono::steady_clock;

  double &total;
  Clock::time_point start = Clock::now();
};

} // namespace plait
