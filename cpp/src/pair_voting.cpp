#include "face3dx/pair_voting.hpp"

#include <numbers>

namespace face3dx {
namespace {

// A pair is told by the partner's distance from the seed's normal, its height above the seed's
// tangent plane, and its normal's lean outwards and sideways.
constexpr int kRings = 12, kHeights = 24, kLeans = 7;
constexpr int kKinds = kRings * kHeights * kLeans * kLeans;
constexpr int kTurns = 32;
// A pair that fits in many places says little about any of them, and takes long to count.
constexpr int kMostBallots = 160;

// Takes `point` to the origin and `normal` to +z.
Pose frame_at(Vec3 point, Vec3 normal) {
  const Vec3 u =
      normalized(cross(std::abs(normal.x) < 0.7 ? Vec3{1, 0, 0} : Vec3{0, 1, 0}, normal));
  return Pose{{u, cross(normal, u), normal}, {}} * Pose::translation(-point);
}

Pose turn_about_z(double angle) {
  const double c = std::cos(angle), s = std::sin(angle);
  return {{Vec3{c, -s, 0}, Vec3{s, c, 0}, Vec3{0, 0, 1}}, {}};
}

int bin(double fraction, int bins) {
  return static_cast<int>(std::clamp(fraction * bins, 0.0, bins - 1.0));
}

// The direction of (x, y) as a fraction of a turn, within 0.0007: enough to vote by.
double rough_turn(double x, double y) {
  const double ratio = (std::abs(x) - std::abs(y)) / (std::abs(x) + std::abs(y));
  const double quarter = 0.125 - ratio * (0.15625 - 0.03125 * ratio * ratio);
  const double half = x < 0 ? 0.5 - quarter : quarter;
  return y < 0 ? 1 - half : half;
}

struct Pair {
  int kind = -1, turn = 0;  // no kind: too near or too far to vote
};

Pair describe(const Pose& frame, const SurfacePoint& other, double inverse_reach) {
  const Vec3 p = inverse_reach * frame(other.point);
  if (squared_norm(p) >= 1) return {};
  const double ring = std::sqrt(p.x * p.x + p.y * p.y);
  if (ring < 0.1) return {};
  // The same rule signs the shape's normals and the scene's: away from a point below the seed.
  const Vec3 n = frame.rotate(other.normal);
  const double scale = std::copysign(1 / ring, dot(n, p + Vec3{0, 0, 0.7}));
  const double outwards = scale * (n.x * p.x + n.y * p.y), sideways = scale * cross(p, n).z;
  int kind = bin(ring, kRings);
  kind = kind * kHeights + bin((p.z + 1) * (2.0 / 3), kHeights);
  kind = kind * kLeans + bin((outwards + 1) / 2, kLeans);
  kind = kind * kLeans + bin((sideways + 1) / 2, kLeans);
  return {kind, bin(rough_turn(p.x, p.y), kTurns)};
}

}  // namespace

PairVoting::PairVoting(SurfacePoints voters, double reach) : reach_(reach) {
  std::vector<std::vector<std::uint16_t>> by_kind(kKinds);
  for (const SurfacePoint& voter : voters) {
    const std::size_t first_ballot = voter_frames_.size() * kTurns;
    voter_frames_.push_back(frame_at(voter.point, voter.normal));
    for (const SurfacePoint& other : voters) {
      const Pair pair = describe(voter_frames_.back(), other, 1 / reach);
      if (pair.kind >= 0) by_kind[pair.kind].push_back(first_ballot + pair.turn);
    }
  }
  ballot_starts_.push_back(0);
  for (const auto& ballots : by_kind) {
    if (ballots.size() <= kMostBallots)
      ballots_.insert(ballots_.end(), ballots.begin(), ballots.end());
    ballot_starts_.push_back(ballots_.size());
  }
}

Pose PairVoting::vote(const SurfacePoint& seed, SurfacePoints others) const {
  // The shape is convex on the whole, so the seed's normal points away from its neighbours.
  Vec3 outwards;
  for (const SurfacePoint& other : others) outwards += seed.point - other.point;
  const Pose frame =
      frame_at(seed.point, dot(seed.normal, outwards) < 0 ? -seed.normal : seed.normal);

  // Listed first, so that a mispredicted count of ballots does not wait for the next pair.
  struct Vote {
    std::span<const std::uint16_t> ballots;
    std::int32_t turn, weight;
  };
  std::vector<Vote> cast;
  cast.reserve(others.size());
  for (const SurfacePoint& other : others) {
    const Pair pair = describe(frame, other, 1 / reach_);
    if (pair.kind < 0) continue;
    const std::int32_t first = ballot_starts_[pair.kind], end = ballot_starts_[pair.kind + 1];
    const auto weight = static_cast<std::int32_t>(1024 / std::sqrt(end - first + 8.0f));
    cast.push_back({std::span(ballots_).subspan(first, end - first), pair.turn, weight});
  }
  std::vector<std::int32_t> tally(voter_frames_.size() * kTurns);
  for (const auto [ballots, turn, weight] : cast) {
    for (const unsigned ballot : ballots) {
      tally[(ballot & -kTurns) | ((ballot - turn) & (kTurns - 1))] += weight;
    }
  }

  // A turn between two bins splits its votes, so neighbours count together.
  std::size_t winner = 0;
  std::int32_t most = 0;
  for (std::size_t voter = 0; voter < tally.size(); voter += kTurns) {
    std::array<std::int32_t, kTurns> votes;
    for (int turn = 0; turn + 1 < kTurns; ++turn) {
      votes[turn] = tally[voter + turn] + tally[voter + turn + 1];
    }
    votes.back() = tally[voter + kTurns - 1] + tally[voter];
    std::int32_t top = 0;
    for (const std::int32_t count : votes) top = std::max(top, count);
    if (top <= most) continue;
    most = top, winner = voter + (std::find(votes.begin(), votes.end(), top) - votes.begin());
  }
  const double angle = (winner % kTurns + 0.5) * 2 * std::numbers::pi / kTurns;
  return voter_frames_[winner / kTurns].inverse() * turn_about_z(angle) * frame;
}

}  // namespace face3dx
