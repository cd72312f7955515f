// Gives the normals of a bare cloud a consistent side.
#pragma once

#include "face3dx/surface.hpp"

namespace face3dx {

// `links` holds the same number of neighbours for each patch, nearest first. Each connected piece
// ends up facing away from its centroid or, if it is flat, towards +z.
void orient(std::span<Patch> patches, std::span<const std::int32_t> links, int threads);

}  // namespace face3dx
