// Threads that live for one call, so that nothing is left to hang in a child after fork().
#pragma once

#include <atomic>
#include <cstdint>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace face3dx {

inline std::int64_t tiles_of(std::int64_t count, std::int64_t tile) {
  return (count + tile - 1) / tile;
}

// Runs rounds of tiles. Helpers start at the first round that has work for them and wait busily
// between rounds, so a team suits rounds that follow each other closely. Each member's first
// tile is the same in every round, and so finds its data in that core's cache.
class Team {
 public:
  // Called with a range of items. Ranges depend on the tile size alone, never on the threads.
  using Work = std::function<void(std::int64_t first, std::int64_t end)>;

  explicit Team(int threads) : threads_(threads) {}
  ~Team();

  void run(std::int64_t count, std::int64_t tile, const Work& work);

 private:
  void help(std::int64_t member, std::int64_t rounds_seen);
  void take_tiles(std::int64_t member);

  int threads_;
  std::vector<std::thread> helpers_;
  const Work* work_ = nullptr;
  std::int64_t count_ = 0, tile_ = 1;
  std::atomic<std::int64_t> next_ = 0, round_ = 0;
  std::atomic<std::size_t> finished_ = 0;
  std::atomic<bool> dismissed_ = false;
  std::mutex failure_lock_;
  std::exception_ptr failure_;
};

inline void parallel_for(std::int64_t count, std::int64_t tile, int threads,
                         const Team::Work& work) {
  Team(threads).run(count, tile, work);
}

}  // namespace face3dx
