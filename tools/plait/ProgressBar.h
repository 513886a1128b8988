#pragma once

#include "plait/Plait.h"

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>

namespace plait::shell {

/// While it lives, shows on stderr how far a long statement has come, if that
/// is a terminal.
class ProgressBar {
public:
  explicit ProgressBar(const Connection &connection);
  ProgressBar(const ProgressBar &) = delete;
  ProgressBar &operator=(const ProgressBar &) = delete;
  ~ProgressBar();

  /// Leaves the screen to the statement's output.
  void hide();
  /// Begins again, for the next statement.
  void restart();

private:
  using Clock = std::chrono::steady_clock;

  void drawUntilEnded();
  /// The caller holds the mutex.
  void show(const std::string &line);

  const Connection &connection;
  std::mutex mutex;
  std::condition_variable ending;
  bool hasEnded = false;
  /// Nothing while the bar is hidden.
  std::optional<Clock::time_point> start = Clock::now();
  double furthest = 0;
  size_t shownWidth = 0;
  std::thread painter;
};

} // namespace plait::shell
