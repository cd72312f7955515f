// Draws a triangle mesh into an image, as seen along -z.
#pragma once

#include "face3dx/vec3.hpp"

namespace face3dx {

// A vertex's x and y are a column and a row. Each pixel gets the linearly interpolated value of
// the triangle with the highest z there; pixels that no triangle covers are left as they are.
void rasterize(Points vertices, std::span<const Triangle> triangles, const double* values, int rows,
               int columns, float* image);

}  // namespace face3dx
