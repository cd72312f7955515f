#include "orientation.hpp"

#include <memory>

#include "parallel.hpp"

namespace face3dx {
namespace {

constexpr int kLevels = 32;  // of doubt
constexpr std::int64_t kTile = 4096;

// How the normals at a link's ends relate. The walk is on one thread, and needs no more than this.
struct Relation {
  std::uint8_t doubt : 7;
  bool opposed : 1;

  static Relation of(Vec3 normal, Vec3 other) {
    const double cosine = dot(normal, other);
    const int level = static_cast<int>((1 - std::abs(cosine)) * kLevels);
    return {static_cast<std::uint8_t>(std::clamp(level, 0, kLevels - 1)), cosine < 0};
  }
};

// Spreads one choice of side along the most parallel normals first (Hoppe et al., 1992). A queue
// with a few levels of doubt stands in for the spanning tree, in linear time.
class Spreader {
 public:
  struct Side {
    std::int32_t piece;
    bool flipped;
  };
  std::vector<Side> sides;
  std::int32_t pieces = 0;

  Spreader(std::int32_t count, std::span<const std::int32_t> links, const Relation* relations)
      : sides(count),
        k_(links.size() / count),
        links_(links),
        relations_(relations),
        doubt_(count, kLevels) {
    for (std::int32_t start = 0; start < count; ++start) {
      if (doubt_[start] == kDone) continue;
      // Links run one way, so a stray point may see a finished piece that never saw it.
      std::size_t link = start * k_;
      while (link < (start + 1) * k_ && doubt_[links_[link]] != kDone) ++link;
      sides[start] = link < (start + 1) * k_ ? across(link, links_[link]) : Side{pieces++, false};
      spread(start);
    }
  }

 private:
  static constexpr int kDone = -1;

  Side across(std::size_t link, std::int32_t from) const {
    return {sides[from].piece, sides[from].flipped != relations_[link].opposed};
  }

  void spread(std::int32_t start) {
    waiting_[0].push_back(start);
    for (int level = 0; level < kLevels;) {
      if (waiting_[level].empty()) {
        ++level;
        continue;
      }
      const std::int32_t point = waiting_[level].back();
      waiting_[level].pop_back();
      if (doubt_[point] == kDone) continue;
      doubt_[point] = kDone;
      for (std::size_t link = point * k_; link < (point + 1) * k_; ++link) {
        const int near = links_[link], doubt = relations_[link].doubt;
        if (doubt >= doubt_[near]) continue;
        doubt_[near] = doubt, sides[near] = across(link, point);
        waiting_[doubt].push_back(near);
        level = std::min(level, doubt);
      }
    }
  }

  std::size_t k_;
  std::span<const std::int32_t> links_;
  const Relation* relations_;
  std::vector<std::int8_t> doubt_;  // the least of any link that waits for the point
  std::array<std::vector<std::int32_t>, kLevels> waiting_;
};

// Sums over a piece, about its first point.
struct Bulge {
  Vec3 origin, points, normals;
  double count = 0, outwards = 0, squares = 0;

  void add(Vec3 point, Vec3 normal) {
    if (count++ == 0) origin = point;
    points += point - origin, normals += normal;
    outwards += dot(normal, point - origin), squares += squared_norm(point - origin);
  }

  bool faces_inwards() const {
    const double bulge = outwards - dot(normals, points) / count;
    const bool flat = bulge * bulge <= 1e-6 * (count * squares - squared_norm(points));
    return (flat ? normals.z : bulge) < 0;
  }
};

}  // namespace

void orient(std::span<Patch> patches, std::span<const std::int32_t> links, int threads) {
  const std::int64_t count = std::ssize(patches), k = std::ssize(links) / count;
  const std::unique_ptr<Relation[]> relations(new Relation[links.size()]);
  parallel_for(count, kTile, threads, [&](std::int64_t first, std::int64_t end) {
    for (std::int64_t i = first; i < end; ++i) {
      for (std::int64_t link = i * k; link < (i + 1) * k; ++link) {
        relations[link] = Relation::of(patches[i].normal, patches[links[link]].normal);
      }
    }
  });

  const Spreader spreader(static_cast<std::int32_t>(count), links, relations.get());
  std::vector<Bulge> bulges(spreader.pieces);
  for (std::int64_t i = 0; i < count; ++i) {
    const auto [piece, flipped] = spreader.sides[i];
    bulges[piece].add(patches[i].point, (1 - 2 * flipped) * patches[i].normal);
  }
  parallel_for(count, kTile, threads, [&](std::int64_t first, std::int64_t end) {
    for (std::int64_t i = first; i < end; ++i) {
      const auto [piece, flipped] = spreader.sides[i];
      if (flipped != bulges[piece].faces_inwards()) patches[i].face_towards(-patches[i].normal);
    }
  });
}

}  // namespace face3dx
