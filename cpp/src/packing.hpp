// From the library's double-precision types to the kernels' single-precision ones.
#pragma once

#include <bit>
#include <memory>
#include <new>

#include "../kernels/table.hpp"
#include "face3dx/kdtree.hpp"

namespace face3dx {

inline packed::Point pack(Vec3 v, std::int32_t index = 0) {
  return {static_cast<float>(v.x), static_cast<float>(v.y), static_cast<float>(v.z), index};
}

// Integers that are ordered as x, y and z are, then 0. A processor adds such a comparison in one
// step.
inline std::array<std::uint32_t, 4> ordered_bits(const packed::Point& point) {
  using Four = std::int32_t __attribute__((vector_size(16)));
  const auto bits = std::bit_cast<Four>(point);
  return std::bit_cast<std::array<std::uint32_t, 4>>((bits ^ (bits >> 31 | INT32_MIN)) &
                                                     Four{-1, -1, -1, 0});
}

inline Vec3 unpack(const float (&v)[3]) { return {v[0], v[1], v[2]}; }

inline kernels::Motion pack(const Pose& pose) {
  kernels::Motion motion;
  for (int i = 0; i < 3; ++i) {
    for (int j = 0; j < 3; ++j) motion.rows[i][j] = static_cast<float>(pose.rows[i][j]);
    motion.shift[i] = static_cast<float>(pose.shift[i]);
  }
  return motion;
}

// One direction for each point of the tree, in the order in which the kernels meet them.
inline std::vector<packed::Point> in_tree_order(const KdTree& tree, Points directions) {
  std::vector<packed::Point> ordered(directions.size());
  const packed::Point* points = tree.view().points;
  for (std::size_t place = 0; place < ordered.size(); ++place) {
    ordered[place] = pack(directions[points[place].index]);
  }
  return ordered;
}

// Uninitialised floats that any vector can be loaded from.
class Scratch {
 public:
  explicit Scratch(std::size_t floats) : lines_(new Line[floats / kernels::kMaxLanes + 1]) {}
  float* data() { return lines_[0].values; }

 private:
  struct alignas(64) Line {
    float values[kernels::kMaxLanes];
  };
  std::unique_ptr<Line[]> lines_;
};

}  // namespace face3dx
