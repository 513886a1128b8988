#include "plait/Support/ForkGuard.h"

#include <pthread.h>

#include <atomic>
#include <thread>

namespace plait {
namespace {

constexpr int kForking = -1;

/// How many threads keep the process from forking, or `kForking`.
std::atomic<int> guards = 0;
std::atomic<int> waitingForks = 0;
thread_local int ownGuards = 0;

/// Forks are rare, and a condition variable would not survive one.
void nap() { std::this_thread::sleep_for(std::chrono::microseconds(100)); }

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
  ++waitingForks;
  for (int none = 0; !guards.compare_exchange_strong(none, kForking); none = 0)
    nap();
}

void inParent() {
  --waitingForks;
  guards = 0;
}

void inChild() {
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

void ForkSafeMutex::lock() {
  enter();
  mutex.lock();
}

void ForkSafeMutex::unlock() {
  mutex.unlock();
  leave();
}

} // namespace plait
