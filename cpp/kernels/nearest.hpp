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

// These leave in the packet's bound the squared distance of the first point that was left out.
template <int kParts>
FACE3DX_INLINE void find_one(packed::Tree tree, Packet<kParts>& packet, Ints (*places)[kParts]) {
  Floats best[kParts];
  Ints found[kParts];
  packet.each([&](int part) { best[part] = packet.bound[part], found[part] = splat(-1); });
  traverse(tree, packet, [&](int part, Ints place, const Vectors& offset) {
    const Floats distance = dot(offset, offset);
    found[part] = distance < best[part] ? place : found[part];
    packet.bound[part] = min(packet.bound[part], max(distance, best[part]));
    best[part] = min(distance, best[part]);
  });
  packet.each([&](int part) { places[0][part] = found[part]; });
}

FACE3DX_INLINE void find_several(packed::Tree tree, Packet<1>& packet, int k, Ints (*places)[1]) {
  Floats distances[kMaxNeighbours], &bound = packet.bound[0];
  for (int rank = 0; rank < k; ++rank) distances[rank] = bound, *places[rank] = splat(-1);
  traverse(tree, packet, [&](int, Ints place, const Vectors& offset) {
    Floats distance = dot(offset, offset);
    if (!below(distance, bound)) return;
    // The newcomer sinks through the sorted list, and pushes out each entry that is further.
    for (int rank = 0; rank < k; ++rank) {
      const Floats held = distances[rank];
      const Ints swap = (distance < held) & (place ^ *places[rank]);
      *places[rank] ^= swap, place ^= swap;
      distances[rank] = min(distance, held), distance = max(distance, held);
    }
    bound = min(bound, distance);
  });
}

template <int kParts, class Find>
FACE3DX_INLINE void find_all(const NearestTile& tile, int k, Find find) {
  for (int first = 0; first < tile.count; first += kParts * kLanes) {
    Packet<kParts> packet;
    packet.each([&](int part) {
      const Ints lanes = places_from(first + part * kLanes, tile.count);
      const Vectors query = packet.query[part] = gather_xyz(tile.queries, lanes);
      packet.bound[part] =
          first_bound(tile.tree, query, gather_indices(tile.queries, lanes), k + 1);
    });
    Ints found[kMaxNeighbours][kParts];
    find(packet, found);
    packet.each([&](int part) {
      const int start = first + part * kLanes;
      store(tile.clearance + start, packet.bound[part]);
      for (int rank = 0; rank < k; ++rank) {
        __builtin_memcpy(tile.places + rank * tile.stride + start, &found[rank][part],
                         sizeof(Ints));
      }
    });
  }
}

void nearest(const NearestTile& tile) {
  if (tile.k == 1) {
    find_all<kSearchParts>(tile, 1,
                           [&](auto& packet, auto found) { find_one(tile.tree, packet, found); });
  } else {
    find_all<1>(tile, tile.k,
                [&](auto& packet, auto found) { find_several(tile.tree, packet, tile.k, found); });
  }
}

}  // namespace
}  // namespace face3dx::kernels
