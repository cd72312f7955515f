#include "parallel.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

#include "face3dx/runtime.hpp"

namespace face3dx {
namespace {

std::atomic<void (*)()> interrupt_check = nullptr;

void check_interrupt_now_and_then() {
  using Clock = std::chrono::steady_clock;
  thread_local Clock::time_point last = Clock::now();
  const auto check = interrupt_check.load();
  if (!check || Clock::now() - last < std::chrono::milliseconds(50)) return;
  last = Clock::now();
  check();
}

}  // namespace

void set_interrupt_check(void (*check)()) { interrupt_check = check; }

Team::~Team() {
  dismissed_ = true;
  for (std::thread& helper : helpers_) helper.join();
}

void Team::run(std::int64_t count, std::int64_t tile, const Work& work) {
  work_ = &work, count_ = count, tile_ = tile;
  finished_ = 0;
  const auto wanted = std::min<std::int64_t>(threads_, tiles_of(count, tile)) - 1;
  while (std::ssize(helpers_) < wanted) {
    helpers_.emplace_back(&Team::help, this, std::ssize(helpers_) + 1, round_.load());
  }
  next_ = (std::ssize(helpers_) + 1) * tile;
  ++round_;
  take_tiles(0);
  while (finished_ < helpers_.size()) std::this_thread::yield();
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

void Team::help(std::int64_t member, std::int64_t rounds_seen) {
  while (!dismissed_) {
    if (round_ == rounds_seen) {
      std::this_thread::yield();
      continue;
    }
    ++rounds_seen;
    take_tiles(member);
    ++finished_;
  }
}

void Team::take_tiles(std::int64_t member) {
  try {
    for (std::int64_t first = member * tile_; first < count_; first = next_.fetch_add(tile_)) {
      if (member == 0) check_interrupt_now_and_then();
      (*work_)(first, std::min(first + tile_, count_));
    }
  } catch (...) {
    next_ = count_;
    const std::lock_guard lock(failure_lock_);
    if (!failure_) failure_ = std::current_exception();
  }
}

}  // namespace face3dx
