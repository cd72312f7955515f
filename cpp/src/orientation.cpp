#include "orientation.hpp"

namespace face3dx {
namespace {

// Spreads one choice of side along the most parallel normals first (Hoppe et al., 1992). A queue
// with a few levels of doubt stands in for the spanning tree, in linear time.
class Spreader {
 public:
  Spreader(std::span<Patch> patches, std::span<const std::int64_t> links)
      : patches_(patches), links_(links), doubt_(patches.size(), kLevels) {}

  bool done(std::int64_t point) const { return doubt_[point] == kDone; }

  std::span<const std::int64_t> neighbours(std::int64_t point) const {
    const std::size_t k = links_.size() / patches_.size();
    return links_.subspan(point * k, k);
  }

  // Returns the points that were reached.
  std::vector<std::int64_t> spread(std::int64_t anchor, std::int64_t start) {
    std::vector<std::int64_t> piece;
    waiting_[0].push_back({anchor, start});
    for (int level = 0; level < kLevels;) {
      if (waiting_[level].empty()) {
        ++level;
        continue;
      }
      const auto [from, to] = waiting_[level].back();
      waiting_[level].pop_back();
      if (done(to)) continue;
      doubt_[to] = kDone;
      patches_[to].face_towards(patches_[from].normal);
      piece.push_back(to);
      for (const std::int64_t near : neighbours(to)) {
        if (doubt_[near] <= 0) continue;
        const double parallel = std::abs(dot(patches_[to].normal, patches_[near].normal));
        const int doubt = std::clamp(static_cast<int>((1 - parallel) * kLevels), 0, kLevels - 1);
        if (doubt >= doubt_[near]) continue;
        doubt_[near] = doubt;
        waiting_[doubt].push_back({to, near});
        level = std::min(level, doubt);
      }
    }
    return piece;
  }

 private:
  static constexpr int kLevels = 32, kDone = -1;

  std::span<Patch> patches_;
  std::span<const std::int64_t> links_;
  std::vector<std::int8_t> doubt_;  // the least of any link that waits for the point
  std::array<std::vector<std::pair<std::int64_t, std::int64_t>>, kLevels> waiting_;
};

void face_outwards(std::span<Patch> patches, const std::vector<std::int64_t>& piece) {
  Vec3 centre;
  for (const std::int64_t i : piece) centre += (1.0 / piece.size()) * patches[i].point;
  double outwards = 0, size = 0, upwards = 0;
  for (const std::int64_t i : piece) {
    outwards += dot(patches[i].normal, patches[i].point - centre);
    size += norm(patches[i].point - centre);
    upwards += patches[i].normal.z;
  }
  const bool flat = std::abs(outwards) <= 1e-3 * size;
  if ((flat ? upwards : outwards) >= 0) return;
  for (const std::int64_t i : piece) patches[i].face_towards(-patches[i].normal);
}

}  // namespace

void orient(std::span<Patch> patches, std::span<const std::int64_t> links) {
  Spreader spreader(patches, links);
  for (std::int64_t start = 0; start < std::ssize(patches); ++start) {
    if (spreader.done(start)) continue;
    // Links run one way, so a stray point may see a finished piece that never saw it.
    const auto near = spreader.neighbours(start);
    const auto anchor =
        std::find_if(near.begin(), near.end(), [&](std::int64_t i) { return spreader.done(i); });
    if (anchor == near.end()) {
      face_outwards(patches, spreader.spread(start, start));
    } else {
      spreader.spread(*anchor, start);
    }
  }
}

}  // namespace face3dx
