// Rigid alignment by iterative closest points.
#pragma once

#include <limits>

#include "face3dx/kdtree.hpp"

namespace face3dx {

struct IcpOptions {
  int max_iterations = 30;
  // Converged once a step moves the source by less than this fraction of its radius.
  double tolerance = 1e-6;
  // Pairs further apart are left out.
  double max_distance = std::numeric_limits<double>::infinity();
  // A pair with this residual counts a quarter (Geman-McClure weights).
  double robust_scale = std::numeric_limits<double>::infinity();
  int threads = 1;
};

struct IcpResult {
  Pose target_from_source;
  double rmse;  // over the pairs within max_distance at the final pose; infinity if there are none
  double inlier_fraction;
  int iterations;
  bool converged;
};

// Point to plane if `target_normals` are given (unit length, either sign), else point to point.
IcpResult icp(Points source, const KdTree& target, Points target_normals, const Pose& initial,
              const IcpOptions& options);

}  // namespace face3dx
