// ICP of one surface to another that is stored as an image of the directions from a centre. A
// point's partner is then found by a projection, with no search.
#pragma once

#include "face3dx/packed.hpp"
#include "face3dx/vec3.hpp"

namespace face3dx {

using packed::Chart, packed::Surfel;

// Surfels as the kernels read them, with a row for each of their values.
struct SurfelRows {
  const float* values;
  int count;
};

// One robust point-to-plane step for each scale.
Pose align_to_chart(const SurfelRows& source, const Chart& target, std::span<const double> scales);

// Three rows, with a value for each source surfel: how far the target lies above it, the squared
// difference between their normals, and the product of their weights. All are 0 where either has
// no surface.
void measure_on_chart(const SurfelRows& source, const Chart& target, const Pose& target_from_source,
                      float* measures);

}  // namespace face3dx
