cmake_minimum_required(VERSION 3.20)
project(face3dx LANGUAGES CXX)

option(FACE3DX_WERROR "Treat warnings as errors" OFF)
option(FACE3DX_SANITIZE "Build with the address and undefined-behaviour sanitisers" OFF)
option(FACE3DX_CHECKS "Build the C++ checks, which need no Python" OFF)
option(FACE3DX_BENCHMARKS "Build the C++ microbenchmarks, which need Google Benchmark" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

# Multiply-adds are fused only where a kernel asks, so that results do not vary by compiler.
add_compile_options(-fno-math-errno -ffp-contract=off -Wall -Wextra -Wshadow)
if(FACE3DX_WERROR)
  add_compile_options(-Werror)
endif()
if(FACE3DX_SANITIZE)
  add_compile_options(-fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all -g)
  add_link_options(-fsanitize=address,undefined)
endif()

add_subdirectory(cpp)

if(FACE3DX_BENCHMARKS)
  find_package(benchmark REQUIRED)
  add_executable(microbenchmarks bench/micro/kernels.cpp)
  target_link_libraries(microbenchmarks PRIVATE face3dx benchmark::benchmark)
endif()

if(SKBUILD)
  find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
  find_package(pybind11 CONFIG REQUIRED)
  # NO_EXTRAS: link-time optimisation could mix the code of different instruction sets.
  pybind11_add_module(_core NO_EXTRAS cpp/bindings/module.cpp)
  target_link_libraries(_core PRIVATE face3dx)
  install(TARGETS _core DESTINATION face3dx)
endif()
