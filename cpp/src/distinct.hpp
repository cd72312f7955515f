// The distinct points of a cloud, or the distinct keys of its points, in order of first appearance.
#pragma once

#include <bit>
#include <functional>
#include <vector>

#include "face3dx/vec3.hpp"

namespace face3dx {

inline std::uint64_t hash_of(std::uint64_t key) { return key * 0x9e3779b97f4a7c15; }

inline std::uint64_t hash_of(Vec3 point) {
  std::uint64_t hash = 0;
  for (const double value : {point.x, point.y, point.z}) {
    const auto bits = std::bit_cast<std::uint64_t>(value + 0.0);  // which makes -0 the same as 0
    hash = hash_of(hash ^ bits ^ bits >> 32);
  }
  return hash;
}

template <class Key>
struct Distinct {
  std::vector<Key> keys;
  std::vector<std::int32_t> of_point;  // each point's place in `keys`

  template <class KeyOf = std::identity>
  explicit Distinct(Points all, KeyOf key_of = {}) : keys(all.size()), of_point(all.size()) {
    const int bits = std::bit_width(2 * all.size() + 1);
    std::vector<std::int32_t> slots(std::size_t{1} << bits, -1);
    const std::size_t mask = slots.size() - 1;
    std::int32_t found = 0;
    // A block at a time, so that a mispredicted look-up does not wait for the next key.
    constexpr std::size_t kBlock = 64;
    std::array<Key, kBlock> block;
    for (std::size_t first = 0; first < all.size(); first += kBlock) {
      const std::size_t count = std::min(kBlock, all.size() - first);
      for (std::size_t i = 0; i < count; ++i) block[i] = key_of(all[first + i]);
      for (std::size_t i = 0; i < count; ++i) {
        std::size_t slot = hash_of(block[i]) >> (64 - bits);
        while (slots[slot] >= 0 && keys[slots[slot]] != block[i]) slot = (slot + 1) & mask;
        if (slots[slot] < 0) keys[found] = block[i], slots[slot] = found++;
        of_point[first + i] = slots[slot];
      }
    }
    keys.resize(found);
  }
};

}  // namespace face3dx
