// Oriented normals and principal curvatures at each point of a mesh or a bare cloud.
#pragma once

#include "face3dx/surface.hpp"

namespace face3dx {

// With triangles, normals follow their winding. Without, they are made to agree with their
// neighbours' and point outwards. A radius of 0, or one that holds too few points to fit a
// patch to, is replaced by one that suits the local spacing.
void curvature(Points points, std::span<const Triangle> triangles, double radius, Patch* patches,
               int threads);

}  // namespace face3dx
