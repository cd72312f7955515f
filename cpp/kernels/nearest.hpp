// The k nearest points in single precision, with the distance to the next one as evidence that
// rounding did not decide the answer.
#pragma once

#include "closest.hpp"

namespace face3dx::kernels {
namespace {

void nearest_one(const NearestTile& tile) {
  find_closest(
      tile.tree, tile.queries, tile.count, kInfinity, [](const Vectors& query) { return query; },
      [&](int first, const Closest& closest) {
        __builtin_memcpy(tile.places + first, closest.place, sizeof closest.place);
        __builtin_memcpy(tile.clearance + first, closest.group.bound, sizeof closest.group.bound);
      });
}

// A squared distance that holds at least `count` points: those stored around a leaf's middle.
FACE3DX_INLINE Floats first_bound(const packed::Tree& tree, Vectors query, Ints leaves, int count) {
  const Ints middle = gather<Ints>(
      leaves, [&](int i) { return tree.leaf_starts[i] / 2 + tree.leaf_starts[i + 1] / 2; });
  const Ints first = max(min(middle - count / 2, splat(tree.size - count)), Ints{});
  Floats bound = {};
  for (int step = 0; step < count; ++step) {
    const Vectors offset = gather_xyz(tree.points, first + step) - query;
    bound = max(bound, dot(offset, offset));
  }
  return fma(bound, splat(1.001f), splat(1e-36f));
}

void nearest_several(const NearestTile& tile) {
  const int k = tile.k;
  for (int first = 0; first < tile.count; first += kLanes) {
    const Ints lanes = places_from(first, tile.count);
    const Vectors query = gather_xyz(tile.queries, lanes);
    Packet<1> packet = {
        {query}, {first_bound(tile.tree, query, gather_indices(tile.queries, lanes), k + 1)}};
    Floats distances[kMaxNeighbours], &bound = packet.bound[0];
    Ints places[kMaxNeighbours];
    for (int rank = 0; rank < k; ++rank) distances[rank] = bound, places[rank] = splat(-1);
    traverse(tile.tree, packet, [&](int, Ints place, const Vectors& offset) {
      Floats distance = dot(offset, offset);
      if (!below(distance, bound)) return;
      // The newcomer sinks through the sorted list, and pushes out each entry that is further.
      for (int rank = 0; rank < k; ++rank) {
        const Floats held = distances[rank];
        const Ints swap = (distance < held) & (place ^ places[rank]);
        places[rank] ^= swap, place ^= swap;
        distances[rank] = min(distance, held), distance = max(distance, held);
      }
      bound = min(bound, distance);
    });
    store(tile.clearance + first, bound);
    for (int rank = 0; rank < k; ++rank)
      store(tile.places + rank * tile.stride + first, places[rank]);
  }
}

void nearest(const NearestTile& tile) { tile.k == 1 ? nearest_one(tile) : nearest_several(tile); }

}  // namespace
}  // namespace face3dx::kernels
