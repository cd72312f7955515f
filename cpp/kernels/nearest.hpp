// The k nearest points in single precision, with the distance to the next one as evidence that
// rounding did not decide the answer.
#pragma once

#include "traversal.hpp"

namespace face3dx::kernels {
namespace {

// A squared distance that holds at least `count` points: those stored around `near`.
FACE3DX_INLINE Floats first_bound(packed::Tree tree, Vectors query, Ints near, int count) {
  const Ints first = max(min(near - count / 2, splat(tree.size - count)), Ints{});
  Floats bound = {};
  for (int step = 0; step < count; ++step) {
    const Vectors offset = gather_xyz(tree.points, first + step) - query;
    bound = max(bound, dot(offset, offset));
  }
  return fma(bound, splat(1.001f), splat(1e-36f));
}

// These return the squared distance of the first point that was left out.
FACE3DX_INLINE Floats find_one(packed::Tree tree, Vectors query, Floats bound, Ints* places) {
  Floats best = bound;
  Ints found = splat(-1);
  traverse(tree, query, bound, [&](int place, Vectors offset) {
    const Floats distance = dot(offset, offset);
    found = distance < best ? splat(place) : found;
    bound = min(bound, max(distance, best));
    best = min(distance, best);
  });
  places[0] = found;
  return bound;
}

FACE3DX_INLINE Floats find_several(packed::Tree tree, Vectors query, Floats bound, int k,
                                   Ints* places) {
  Floats distances[kMaxNeighbours];
  for (int rank = 0; rank < k; ++rank) distances[rank] = bound, places[rank] = splat(-1);
  traverse(tree, query, bound, [&](int place, Vectors offset) {
    const Floats distance = dot(offset, offset);
    if (!below(distance, bound)) return;
    bound = min(bound, max(distance, distances[k - 1]));
    // From the far end, each entry keeps its place or gives way to the newcomer or its neighbour.
    Ints displaced = distance < distances[k - 1];
    for (int rank = k - 1; rank > 0; --rank) {
      const Ints shifted = distance < distances[rank - 1];
      places[rank] = shifted ? places[rank - 1] : displaced ? splat(place) : places[rank];
      distances[rank] = min(distances[rank], max(distance, distances[rank - 1]));
      displaced = shifted;
    }
    places[0] = displaced ? splat(place) : places[0];
    distances[0] = min(distances[0], distance);
  });
  return bound;
}

void nearest(packed::Tree tree, const Point* queries, int count, int k, std::int32_t* places,
             float* clearance) {
  for (int first = 0; first < count; first += kLanes) {
    const Ints packet = places_from(first, count);
    const Vectors query = gather_xyz(queries, packet);
    const Floats bound = first_bound(tree, query, gather_indices(queries, packet), k + 1);
    Ints found[kMaxNeighbours];
    const Floats next =
        k == 1 ? find_one(tree, query, bound, found) : find_several(tree, query, bound, k, found);
    for (int lane = 0; lane < min(kLanes, count - first); ++lane) {
      clearance[first + lane] = next[lane];
      for (int rank = 0; rank < k; ++rank) places[(first + lane) * k + rank] = found[rank][lane];
    }
  }
}

}  // namespace
}  // namespace face3dx::kernels
