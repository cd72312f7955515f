// Exact nearest neighbours in three dimensions.
#pragma once

#include <memory>
#include <vector>

#include "face3dx/packed.hpp"
#include "face3dx/vec3.hpp"

namespace face3dx {

class Team;

class KdTree {
 public:
  // At least one point, all finite. The tree refers to them, so they must outlive it.
  explicit KdTree(Points points, int threads = 1);

  // Fills k distances and indices for each query, nearest first, and among equals the lowest
  // index first. Where the tree has fewer than k points, the rest are infinity and size().
  void query(Points queries, int k, double* distances, std::int64_t* indices, int threads) const;

  std::int32_t size() const { return static_cast<std::int32_t>(input_.size()); }

  // The kernels see the points in single precision, relative to origin().
  packed::Tree view() const;
  Vec3 origin() const { return origin_; }

  // Queries packed and ordered by the leaf that each falls in, so that the neighbouring lanes of
  // a vector take the same way through the tree.
  struct Batch {
    std::vector<packed::Point> points;  // `index` is the leaf
    std::vector<std::int32_t> source;   // the place in `queries`
  };
  Batch batch(Points queries) const;

 private:
  struct Box {
    Vec3 low, high;

    double squared_distance(Vec3 p) const {
      return squared_norm(highest(highest(low - p, p - high), {}));
    }
  };
  // The way down from a node, in eight bytes, since guessing leaves is a fifth of a search. The
  // lowest two bits of `at` are the axis. A leaf leads to itself, with its number above axis 3.
  struct Fork {
    std::uint32_t at, lower;
  };
  struct Cut {
    int axis;
    float at;
  };
  struct Cell;
  struct Neighbour;

  std::span<packed::Point> points_of(const packed::Node& leaf) const {
    return {points_.get() + leaf.first, static_cast<std::size_t>(leaf.count)};
  }
  std::vector<Cell> divide(Team& team);
  void split(std::vector<Cell>& cells, std::size_t cell, bool recursively);
  Cut split_at_median(std::span<packed::Point> points, const Box& box) const;
  Box box_of(std::span<const packed::Point> points) const;
  void link(const std::vector<Cell>& cells);
  void fill_leaves(std::span<const Cell> cells, Box* boxes);
  template <int kFixed>  // k, where it is known when compiling; else 0
  void query_tile(Points queries, int k, double* distances, std::int64_t* indices) const;
  void search_exactly(std::int32_t node, Vec3 query, std::vector<Neighbour>& heap) const;

  Points input_;
  Vec3 origin_;
  std::vector<Box> boxes_;
  std::unique_ptr<packed::Point[]> points_;
  std::vector<packed::Node> nodes_, leaves_;
  std::vector<Fork> forks_;
  std::unique_ptr<float[]> rows_;
  std::vector<std::vector<packed::Bundle>> levels_;
};

}  // namespace face3dx
