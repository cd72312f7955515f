// Reads lines of decimal numbers, as text formats for points and meshes hold them.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace face3dx {

struct RowSyntax {
  // Parts cells, as white space does. An empty cell that a number follows is NaN.
  char delimiter = ' ';
  // If given, only the lines whose first word this is are read.
  std::string_view keyword = {};
  std::size_t most_numbers = SIZE_MAX;
  // If given, each word gives this many numbers, as OBJ's corners 1/2/3, 1//3 and 1 do: further
  // cells are dropped, and missing ones are NaN.
  std::size_t cells_per_word = 0;
};

struct NumberRows {
  std::vector<double> numbers;
  std::vector<std::int32_t> lengths;  // of the lines that hold any
  std::vector<std::int64_t> starts;   // of those lines in the text
  std::size_t end = 0;                // the text's size, or where the first unread word starts
};

// Lines end in LF, CRLF or CR, quotes are white space, and # starts a comment. Reading stops at a
// word that is no number. Up to 15 digits are rounded correctly, and more to within the last bit.
NumberRows number_rows(std::string_view text, const RowSyntax& syntax);

}  // namespace face3dx
