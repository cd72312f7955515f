// ICP of one surface to another that is stored as an image of the directions from a centre. A
// point's partner is then found by a projection, with no search.
#pragma once

#include "face3dx/vec3.hpp"

namespace face3dx {

// A piece of surface. The weight is 0 where there is none.
struct Surfel {
  float x, y, z, weight, normal_x, normal_y, normal_z, spare;
};

// A stereographic projection about +z: a direction d is at scale * (d.x, -d.y) / (1 + d.z) cells
// from the middle of the image.
struct Chart {
  Vec3 centre;
  double scale;
  int rows, columns;
  const Surfel* cells;
};

// One robust point-to-plane step for each scale.
Pose align_to_chart(std::span<const Surfel> source, const Chart& target,
                    std::span<const double> scales);

// For each source surfel: how far the target lies above it, the squared difference between their
// normals, and the product of their weights. All are 0 where the target has no surface.
void measure_on_chart(std::span<const Surfel> source, const Chart& target,
                      const Pose& target_from_source, float* residuals, float* normal_differences,
                      float* weights);

}  // namespace face3dx
