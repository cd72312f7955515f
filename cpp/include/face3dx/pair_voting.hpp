// A first guess at the pose of a known surface, from pairs of oriented points.
#pragma once

#include <vector>

#include "face3dx/vec3.hpp"

namespace face3dx {

struct SurfacePoint {
  Vec3 point, normal;
  double mean_curvature;
};
using SurfacePoints = std::span<const SurfacePoint>;

class PairVoting {
 public:
  static constexpr std::size_t kMostVoters = 2048;

  // `voters` are sparse points of the shape, with outward normals.
  PairVoting(SurfacePoints voters, double reach);

  // The pose, from scene to shape, that most pairs of `seed` and one of `others` agree on.
  Pose vote(const SurfacePoint& seed, SurfacePoints others) const;

 private:
  double reach_;
  std::vector<Pose> voter_frames_;
  // For each kind of pair, the voters and turns at which the shape has one.
  std::vector<std::int32_t> ballot_starts_;
  std::vector<std::uint16_t> ballots_;
};

}  // namespace face3dx
