// The smooth surface that scattered points stand for, as local quadric patches.
#pragma once

#include "face3dx/kdtree.hpp"

namespace face3dx {

// Curvatures are positive where the surface bends away from its normal, as a ball does.
struct Patch {
  Vec3 point;  // the centre, moved onto the surface
  Vec3 normal;
  Vec3 direction1, direction2;  // of k1 and k2; with the normal, a right-handed frame
  double k1, k2;                // k1 >= k2
  double roughness;             // root mean square distance of the neighbours from the patch
  double neighbours;            // how many there were

  void face_towards(Vec3 side) {
    if (dot(normal, side) >= 0) return;
    *this = {point, -normal, direction2, direction1, -k2, -k1, roughness, neighbours};
  }
};

struct PatchRequest {
  Points centres;
  std::span<const double> radii;  // one for each centre
  Points sides = {};              // optional, one for each centre: where its normal should point
  // Optional, one for each point of the tree. Points that face away from a centre's side are then
  // left out of its patch, which keeps the two sides of a thin sheet apart.
  Points point_normals = {};
};

// A normal of either sign for each point of the tree; zero where there is no plane to fit.
std::vector<Vec3> plane_normals(const KdTree& tree, double radius, int threads);

void fit_patches(const KdTree& tree, const PatchRequest& request, Patch* patches, int threads);

}  // namespace face3dx
