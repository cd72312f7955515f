// The rigid step that best closes the gaps, from the sums that the kernels give.
#pragma once

#include "../kernels/table.hpp"
#include "face3dx/vec3.hpp"

namespace face3dx {

// Closed form (Horn, 1987). Always a rotation, never a reflection.
Pose solve_point_to_point(const kernels::PointSums& sums);

// One Gauss-Newton step. `radius` is the points' size, which makes turns comparable with shifts.
// A motion that the surface does not constrain, such as sliding along a plane, is not made.
// `damping` shortens poorly constrained steps, relative to the total weight.
Pose solve_point_to_plane(const kernels::PlaneSums& sums, double radius, double damping);

}  // namespace face3dx
