// Groups points by the cubic cell that each falls in.
#pragma once

#include <vector>

#include "face3dx/vec3.hpp"

namespace face3dx {

struct VoxelMeans {
  std::vector<Vec3> points, values;
};

// The mean point in each occupied cell, in order of first appearance, and the mean of `values`,
// of which there are none or one for each point. Cells have a corner at the origin.
VoxelMeans voxel_means(Points points, Points values, double cell);

}  // namespace face3dx
