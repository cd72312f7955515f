// Numbers in text.
#pragma once

#include "arrays.hpp"
#include "face3dx/number_rows.hpp"

namespace face3dx::bindings {

inline void bind_text(py::module_& module) {
  module.def("number_rows", [](const py::buffer& text, char delimiter, const std::string& keyword,
                               std::size_t most_numbers, std::size_t cells_per_word) {
    const py::buffer_info bytes = text.request();
    require(bytes.ndim == 1 && bytes.strides[0] == 1 && most_numbers < INT32_MAX &&
            cells_per_word < INT32_MAX);
    NumberRows read = without_gil([&] {
      return number_rows(std::string_view(static_cast<const char*>(bytes.ptr), bytes.size),
                         {delimiter, keyword, most_numbers, cells_per_word});
    });
    return py::make_tuple(array_of(std::move(read.numbers)), array_of(std::move(read.lengths)),
                          array_of(std::move(read.starts)), read.end);
  });
}

}  // namespace face3dx::bindings
