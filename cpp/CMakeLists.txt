find_package(Threads REQUIRED)

add_library(face3dx STATIC
  src/bilinear.cpp
  src/cpu.cpp
  src/curvature.cpp
  src/distance_matrix.cpp
  src/distance_transform.cpp
  src/filters.cpp
  src/icp.cpp
  src/kdtree.cpp
  src/kdtree_query.cpp
  src/number_rows.cpp
  src/orientation.cpp
  src/projective_icp.cpp
  src/pair_voting.cpp
  src/parallel.cpp
  src/points.cpp
  src/pose_solvers.cpp
  src/rasterize.cpp
  src/shape_finder.cpp
  src/subspace.cpp
  src/surface.cpp
  src/voxel_grid.cpp)
target_include_directories(face3dx PUBLIC include)
target_link_libraries(face3dx PUBLIC Threads::Threads)

# The kernels are written once and compiled for each instruction set; cpu.cpp picks one.
function(add_kernels name)
  add_library(kernels_${name} OBJECT kernels/table.cpp)
  target_include_directories(kernels_${name} PRIVATE include)
  target_compile_definitions(kernels_${name} PRIVATE FACE3DX_TABLE=${name})
  target_compile_options(kernels_${name} PRIVATE ${ARGN})
  target_sources(face3dx PRIVATE $<TARGET_OBJECTS:kernels_${name}>)
endfunction()

add_kernels(baseline)
include(CheckCXXSymbolExists)
check_cxx_symbol_exists(__x86_64__ cstddef FACE3DX_X86)
if(FACE3DX_X86)
  add_kernels(avx2 -mavx2 -mfma)
  add_kernels(avx512 -mavx512f -mavx512dq -mavx512vl -mavx512bw -mfma)
  if(FACE3DX_SIXTEEN_LANES)
    # No vector is passed between files, so their calling convention does not matter.
    target_compile_options(kernels_avx2 PRIVATE -DFACE3DX_SIXTEEN_LANES -Wno-psabi)
  endif()
endif()

if(FACE3DX_CHECKS)
  add_executable(checks tests/checks.cpp)
  target_link_libraries(checks PRIVATE face3dx)
endif()
