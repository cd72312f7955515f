// Groups points by the cubic cell that each falls in.
#pragma once

#include <vector>

#include "face3dx/vec3.hpp"

namespace face3dx {

struct VoxelMeans {
  std::vector<Vec3> points, values;
};

// Each point's cell, numbered in order of first appearance. Cells have a corner at the origin.
std::vector<std::int32_t> voxel_numbers(Points points, double cell);

// The mean point in each of those cells, and the mean of `values`, of which there are none or one
// for each point.
VoxelMeans voxel_means(Points points, Points values, double cell);

}  // namespace face3dx
