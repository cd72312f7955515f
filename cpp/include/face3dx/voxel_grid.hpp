// Groups points by the cubic cell that each falls in.
#pragma once

#include <vector>

#include "face3dx/vec3.hpp"

namespace face3dx {

// The mean of `values` (one for each point) in each occupied cell, in order of first appearance.
// Cells have a corner at the origin.
std::vector<Vec3> voxel_means(Points points, Points values, double cell);

}  // namespace face3dx
