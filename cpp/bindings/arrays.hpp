// Between NumPy's arrays and the core's types.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include "face3dx/vec3.hpp"

namespace face3dx::bindings {

namespace py = pybind11;

template <class T>
using Array = py::array_t<T, py::array::c_style | py::array::forcecast>;
using Doubles = Array<double>;
using Floats = Array<float>;
using Indices = Array<std::int64_t>;

inline void require(bool condition) {
  if (!condition) throw py::value_error("unchecked input reached the core");
}

// An array's rows as records, such as Vec3 for three doubles. It runs without the GIL, so it must
// not ask for nbytes(), which borrows the array's dtype.
template <class Record, class T>
std::span<const Record> rows(const Array<T>& array) {
  require(array.size() * sizeof(T) == array.shape(0) * sizeof(Record));
  return {reinterpret_cast<const Record*>(array.data()), static_cast<std::size_t>(array.shape(0))};
}

template <class Record>
Doubles table_of(std::size_t count) {
  return Doubles({count, sizeof(Record) / sizeof(double)});
}

template <class Record>
Doubles table_of(const std::vector<Record>& records) {
  Doubles table = table_of<Record>(records.size());
  std::copy(records.begin(), records.end(), reinterpret_cast<Record*>(table.mutable_data()));
  return table;
}

inline int length(const py::array& array, int axis) {
  require(array.shape(axis) < INT32_MAX / 4);
  return static_cast<int>(array.shape(axis));
}

inline Points some_points(const Doubles& array) {
  require(array.size() > 0 && array.shape(0) < INT32_MAX);
  return rows<Vec3>(array);
}

inline const Indices& below(py::ssize_t limit, const Indices& indices) {
  require(std::all_of(indices.data(), indices.data() + indices.size(),
                      [&](std::int64_t index) { return 0 <= index && index < limit; }));
  return indices;
}

// Poses cross as twelve numbers: the rotation by rows, then the shift.
inline Pose pose_of(const Doubles& numbers) {
  require(numbers.size() == 12);
  return *reinterpret_cast<const Pose*>(numbers.data());
}

template <class Work>
auto without_gil(Work work) {
  const py::gil_scoped_release release;
  return work();
}

// The array takes the vector over, so that a large one is not held twice.
template <class T>
Array<T> array_of(std::vector<T>&& values) {
  auto* owned = new std::vector<T>(std::move(values));
  const py::capsule owner(owned, [](void* vector) { delete static_cast<std::vector<T>*>(vector); });
  return Array<T>(owned->size(), owned->data(), owner);
}

}  // namespace face3dx::bindings
