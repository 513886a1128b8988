#include "plait/Support/ForkGuard.h"

#include <pthread.h>

#include <atomic>
#include <thread>

namespace plait {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr int kForking = -1;

/// How many threads keep the process from forking, or `kForking`.
std::atomic<int> guards = 0;
std::atomic<int> waitingForks = 0;
thread_local int ownGuards = 0;

std::atomic<int> delays = 0;
std::atomic<int> delayedForks = 0;
std::atomic<Clock::time_point> lastDelayEnded;
thread_local int ownDelays = 0;

std::atomic<void (*)()> lastCall = nullptr;

/// Forks are rare, and a condition variable would not survive one.
void nap() { std::this_thread::sleep_for(100us); }

void enter() {
  if (ownGuards++ > 0)
    return;
  for (int seen = guards;; seen = guards) {
    if (seen == kForking)
      nap();
    else if (guards.compare_exchange_weak(seen, seen + 1))
      return;
  }
}

void leave() {
  if (--ownGuards == 0)
    --guards;
}

void beforeFork() {
  // TBB's threads look for more work a little longer, and then take its locks.
  constexpr auto kWindingDown = 5ms;
  ++delayedForks;
  for (const auto end = Clock::now() + 100ms;
       (delays > ownDelays ||
        Clock::now() < lastDelayEnded.load() + kWindingDown) &&
       Clock::now() < end;)
    nap();

  ++waitingForks;
  for (int none = 0; !guards.compare_exchange_strong(none, kForking); none = 0)
    nap();
  if (const auto function = lastCall.load())
    function();
}

void inParent() {
  --delayedForks;
  --waitingForks;
  guards = 0;
}

void inChild() {
  delays = ownDelays;
  delayedForks = 0;
  waitingForks = 0;
  guards = 0;
}

[[maybe_unused]] const int kInstalled =
    pthread_atfork(beforeFork, inParent, inChild);

} // namespace

ForkGuard::ForkGuard() {
  while (ownGuards == 0 && waitingForks > 0)
    nap();
  enter();
}

ForkGuard::~ForkGuard() { leave(); }

ForkDelay::ForkDelay() {
  while (ownDelays == 0 && ownGuards == 0 && delayedForks > 0)
    nap();
  ++ownDelays;
  ++delays;
}

ForkDelay::~ForkDelay() {
  lastDelayEnded = Clock::now();
  --ownDelays;
  --delays;
}

void callLastBeforeFork(void (*function)()) { lastCall = function; }

void ForkSafeMutex::lock() {
  enter();
  mutex.lock();
}

void ForkSafeMutex::unlock() {
  mutex.unlock();
  leave();
}

} // namespace plait
