// Compiled once for each instruction set. Everything but the table has internal linkage, so the
// linker cannot hand one set's code to another's callers.
#include "table.hpp"

#include "alignment.hpp"
#include "byte_products.hpp"
#include "field.hpp"
#include "filters.hpp"
#include "grid_distances.hpp"
#include "nearest.hpp"
#include "patches.hpp"
#include "projection.hpp"
#include "row_distances.hpp"
#include "subspace.hpp"

namespace face3dx::kernels {

constinit const Table FACE3DX_TABLE = {
    .nearest = nearest,
    .icp_sums = icp_sums,
    .fit_normals = fit_normals,
    .fit_patches = fit_patches,
    .field_sums = field_sums,
    .relief_sums = relief_sums,
    .chart_sums = chart_sums,
    .chart_residuals = chart_residuals,
    .convolve = convolve,
    .filter = filter,
    .shifted_products = shifted_products,
    .subspace_step = subspace_step,
    .l1 = row_distances<L1>,
    .twice_larger = row_distances<TwiceLarger>,
    .squared_l2 = row_distances<SquaredL2>,
    .sum_l2 = row_distances<SumL2>,
    .sum_cosine = row_distances<SumCosine>,
    .byte_products = byte_products,
    .scan_lines = scan_lines,
    .sweep_manhattan = sweep_manhattan,
    .spread_euclidean = spread_euclidean,
};

}  // namespace face3dx::kernels
