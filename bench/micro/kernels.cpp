// Each kernel without Python, at a tenth of the usual size, the usual size and ten times it.
#include <benchmark/benchmark.h>

#include <bit>
#include <random>

#include "face3dx/curvature.hpp"
#include "face3dx/distance_matrix.hpp"
#include "face3dx/distance_transform.hpp"
#include "face3dx/icp.hpp"
#include "face3dx/projective_icp.hpp"
#include "face3dx/rasterize.hpp"
#include "face3dx/shape_finder.hpp"
#include "face3dx/voxel_grid.hpp"

using namespace face3dx;
using benchmark::State;

namespace {

// A noisy, hilly dome 140 mm across, in scan order.
struct Sheet {
  std::vector<Vec3> points;
  std::vector<Triangle> triangles;

  Sheet(double count, double lift) {
    std::mt19937 generator;
    std::normal_distribution<double> noise(lift, 0.1);
    const auto side = static_cast<std::int64_t>(std::sqrt(count));
    for (std::int64_t i = 0; i < side * side; ++i) {
      const double x = 140.0 * (i % side) / side - 70, y = 140.0 * (i / side) / side - 70;
      const double z = 8 * std::sin(x / 9) * std::cos(y / 13) - (x * x + y * y) / 200;
      points.push_back({x, y, z + noise(generator)});
      if (i % side == 0 || i < side) continue;
      triangles.push_back({i, i - 1, i - side}),
          triangles.push_back({i - 1, i - side - 1, i - side});
    }
  }
};

// The argument is the size, in per cent of the usual one.
Sheet face(const State& state) { return {165.6 * state.range(0), 1}; }
Sheet scan(const State& state) { return {450.0 * state.range(0), 0}; }

template <class Work>
void measure(State& state, std::size_t items, Work work) {
  for (auto _ : state) work(), benchmark::ClobberMemory();
  state.SetItemsProcessed(state.iterations() * items);
}

void build_tree(State& state) {
  const Sheet sheet = scan(state);
  measure(state, sheet.points.size(), [&] { return KdTree(sheet.points); });
}

void neighbours(State& state, int k) {
  const Sheet target = scan(state), source = face(state);
  const KdTree tree(target.points);
  std::vector<double> distances(source.points.size() * k);
  std::vector<std::int64_t> indices(distances.size());
  measure(state, source.points.size(),
          [&] { tree.query(source.points, k, distances.data(), indices.data(), 1); });
}

void align(State& state, bool to_planes) {
  const Sheet target = scan(state), source = face(state);
  std::vector<Patch> patches(target.points.size());
  curvature(target.points, target.triangles, 0, patches.data(), 1);
  std::vector<Vec3> normals;
  for (std::size_t i = 0; to_planes && i < patches.size(); ++i)
    normals.push_back(patches[i].normal);
  measure(state, 30 * source.points.size(), [&] {
    icp(source.points, KdTree(target.points), normals, Pose::translation({2, -3, 1}),
        {.tolerance = 0});
  });
}

void curvatures(State& state, bool meshed) {
  Sheet sheet = face(state);
  if (!meshed) sheet.triangles.clear();
  std::vector<Patch> patches(sheet.points.size());
  measure(state, patches.size(),
          [&] { curvature(sheet.points, sheet.triangles, 0, patches.data(), 1); });
}

void transform(State& state, GridMetric metric) {
  const auto side = static_cast<std::int64_t>(64 * std::cbrt(state.range(0) / 100.0));
  std::vector<std::uint8_t> occupied(side * side * side);
  const auto cell = [&](double at) { return static_cast<std::int64_t>((at / 192 + 0.5) * side); };
  for (const Vec3& p : face(state).points)
    occupied[(cell(p.x) * side + cell(p.y)) * side + cell(p.z)] = 1;
  std::vector<float> distances(occupied.size());
  const std::array shape = {side, side, side};
  measure(state, occupied.size(),
          [&] { distance_transform(occupied.data(), shape, metric, distances.data(), 1); });
}

void matrix(State& state, RowMetric metric) {
  const std::int64_t probes = 25 * state.range(0) / 10, gallery = 410;
  const std::int64_t length = metric == RowMetric::kL1 ? 16560 : 3 * 16560;
  std::vector<float> rows((probes + gallery) * length);
  std::generate(rows.begin(), rows.end(),
                [generator = std::minstd_rand()]() mutable { return 1e-9f * generator(); });
  std::vector<double> distances(probes * gallery);
  measure(state, distances.size() * 16560, [&] {
    distance_matrix({rows.data(), probes}, {rows.data() + probes * length, gallery}, length, metric,
                    distances.data(), 1);
  });
}

void thin(State& state) {
  const Sheet sheet = scan(state);
  measure(state, sheet.points.size(), [&] { return voxel_means(sheet.points, sheet.points, 3); });
}

void draw(State& state) {
  Sheet sheet = face(state);
  for (Vec3& point : sheet.points) point = 2 * point + Vec3{140, 160, 0};
  std::vector<double> values(sheet.points.size());
  std::vector<float> image(321 * 281);
  measure(state, image.size(),
          [&] { rasterize(sheet.points, sheet.triangles, values.data(), 321, 281, image.data()); });
}

void find_shape(State& state) {
  const Sheet sheet(300, 0);
  std::vector<Patch> patches(sheet.points.size());
  curvature(sheet.points, sheet.triangles, 0, patches.data(), 1);
  std::vector<SurfacePoint> scene;
  std::vector<ShapePoint> shape;
  for (const Patch& patch : patches) {
    scene.push_back({patch.point, patch.normal, (patch.k1 + patch.k2) / 2});
    shape.push_back({scene.back(), {0, 0, 1}, 1});
  }
  const ShapeFinder finder(shape, scene, 110);
  const std::vector<std::int64_t> seeds(state.range(0), 150);
  const std::vector<double> scales = {10, 8, 6, 5};
  measure(state, seeds.size(), [&] { return finder.search(scene, seeds, scales); });
}

void projective_icp(State& state) {
  const int side = static_cast<int>(std::sqrt(38.0 * state.range(0)));
  std::vector<Surfel> cells;
  for (int i = 0; i < side * side; ++i) {
    const double u = 2.0 * (i % side) / (side - 1) - 1, v = 1 - 2.0 * (i / side) / (side - 1);
    const Vec3 ray = normalized({u, v, 1 - (u * u + v * v) / 4});
    const float x = ray.x, y = ray.y, z = ray.z;
    cells.push_back({90 * x, 90 * y, 90 * z - 100, 1, x, y, z, 1});
  }
  const Chart chart = {{0, 0, -100}, side - 1.0f, side, side, cells.data()};
  const std::vector<double> scales = {10, 6, 4, 3, 2};
  std::vector<float> rows;
  for (int row = 0; row < 8; ++row) {
    for (const Surfel& cell : cells) rows.push_back(std::bit_cast<std::array<float, 8>>(cell)[row]);
  }
  measure(state, cells.size(),
          [&] { return align_to_chart({rows.data(), side * side}, chart, scales); });
}

void search_bytes(State& state) {
  const std::vector<std::int8_t> query(160, 3), rows(query.size() * 100 * state.range(0), 5);
  std::vector<float> products(rows.size() / query.size());
  measure(state, products.size(),
          [&] { byte_products(rows.data(), products.size(), query, products.data()); });
}

template <class... Arguments>
void add(const char* name, Arguments... arguments) {
  benchmark::RegisterBenchmark(name, arguments...)
      ->Arg(10)
      ->Arg(100)
      ->Arg(1000)
      ->Unit(benchmark::kMillisecond);
}

}  // namespace

int main(int argc, char** argv) {
  add("build_tree", build_tree);
  add("nearest", neighbours, 1);
  add("nearest_20", neighbours, 20);
  add("icp_point", align, false);
  add("icp_plane", align, true);
  add("curvature_mesh", curvatures, true);
  add("curvature_points", curvatures, false);
  add("manhattan", transform, GridMetric::kManhattan);
  add("euclidean", transform, GridMetric::kEuclidean);
  add("l1", matrix, RowMetric::kL1);
  add("sum_l2", matrix, RowMetric::kSumL2);
  add("sum_cosine", matrix, RowMetric::kSumCosine);
  add("voxel_means", thin);
  add("rasterize", draw);
  add("find_shape", find_shape);
  add("projective_icp", projective_icp);
  add("byte_products", search_bytes);
  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
}
