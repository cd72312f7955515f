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
    for (std::size_t i = 0; i < all.size(); ++i) {
      const Vec3 point = key(all[i]) + Vec3{};  // makes -0 equal to 0 in its bits too
      std::uint64_t slot = 0;
      for (const double value : {point.x, point.y, point.z}) {
        const auto bits = std::bit_cast<std::uint64_t>(value);
        slot = (slot ^ bits ^ bits >> 32) * 0x9e3779b97f4a7c15;
      }
      slot ^= slot >> 32;
      while (slots[slot &= slots.size() - 1] >= 0 && points[slots[slot]] != point) ++slot;
      if (slots[slot] < 0) slots[slot] = points.size(), points.push_back(point);
      of_point[i] = slots[slot];
    }
  }
};

}  // namespace face3dx
