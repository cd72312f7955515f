// The distinct points of a cloud, in order of first appearance.
#pragma once

#include <bit>
#include <vector>

#include "face3dx/vec3.hpp"

namespace face3dx {

struct Distinct {
  std::vector<Vec3> points;
  std::vector<std::int32_t> of_point;  // each input point's place in `points`

  explicit Distinct(Points all) : Distinct(all, [](Vec3 point) { return point; }) {}

  // Of key(point) instead of the points themselves.
  template <class Key>
  Distinct(Points all, Key key) : of_point(all.size()) {
    std::vector<std::int32_t> slots(std::bit_ceil(2 * all.size()), -1);
    points.reserve(all.size());
    const std::size_t mask = slots.size() - 1;
    // Hashed a block at a time, so that a mispredicted look-up does not wait for the next hash.
    constexpr std::size_t kBlock = 64;
    std::array<Vec3, kBlock> keys;
    std::array<std::size_t, kBlock> hashes;
    for (std::size_t first = 0; first < all.size(); first += kBlock) {
      const std::size_t count = std::min(kBlock, all.size() - first);
      // Adding 0 makes -0 equal to 0 in its bits too.
      for (std::size_t i = 0; i < count; ++i) keys[i] = key(all[first + i]) + Vec3{};
      for (std::size_t i = 0; i < count; ++i) hashes[i] = hash_of(keys[i]) & mask;
      for (std::size_t i = 0; i < count; ++i) {
        std::size_t slot = hashes[i];
        while (slots[slot] >= 0 && points[slots[slot]] != keys[i]) slot = (slot + 1) & mask;
        if (slots[slot] < 0) slots[slot] = points.size(), points.push_back(keys[i]);
        of_point[first + i] = slots[slot];
      }
    }
  }

  static std::uint64_t hash_of(Vec3 point) {
    std::uint64_t hash = 0;
    for (const double value : {point.x, point.y, point.z}) {
      const auto bits = std::bit_cast<std::uint64_t>(value);
      hash = (hash ^ bits ^ bits >> 32) * 0x9e3779b97f4a7c15;
    }
    return hash ^ hash >> 32;
  }
};

}  // namespace face3dx
