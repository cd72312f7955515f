// Single passes over a cloud, which NumPy makes slowly along so short an axis.
#pragma once

#include <cstddef>

#include "face3dx/vec3.hpp"

namespace face3dx {

// Whether no coordinate is further from 0 than that, or NaN.
bool all_within(Points points, double limit);

// Whether an affine `pose` takes each point there.
void in_unit_ball(const Pose& pose, Points points, bool* inside);

// Copies the rows, of `width` bytes each, whose mask is set. `kept` needs room for one more.
void select_rows(const std::byte* rows, std::size_t width, std::span<const bool> mask,
                 std::byte* kept);

// A stereographic projection about +z. Three rows, with a value for each point: its x and y where
// a sphere of `radius` meets the axis, and its distance from the centre.
void project(Points points, Vec3 centre, double radius, double* rows);

}  // namespace face3dx
