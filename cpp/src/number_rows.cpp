#include "face3dx/number_rows.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

namespace face3dx {
namespace {

constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();
constexpr double kExactPowers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                   1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                   1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

bool is_digit(char c) { return '0' <= c && c <= '9'; }
bool is_blank(char c) { return c == ' ' || c == '\t' || c == '"'; }
bool ends_line(char c) { return c == '\n' || c == '\r'; }
bool ends_cells(char c) { return ends_line(c) || c == '#'; }

double times_ten_to(std::uint64_t digits, std::int64_t exponent) {
  // Both operands are exact, so their quotient is rounded once (Clinger, 1990).
  if (digits < std::uint64_t{1} << 53 && -22 <= exponent && exponent <= 0) {
    return static_cast<double>(digits) / kExactPowers[-exponent];
  }
  if (digits == 0) return 0;
  const long double power = std::pow(10.0L, static_cast<long double>(std::abs(exponent)));
  const long double value = exponent < 0 ? digits / power : digits * power;
  return value > std::numeric_limits<double>::max() ? HUGE_VAL : static_cast<double>(value);
}

// strtod depends on the locale, and many releases of libc++ lack from_chars for doubles.
struct Cursor {
  const char *at, *end;

  char next() const { return at < end ? *at : '\n'; }

  bool take(std::string_view word) {
    const auto same = [](char lower, char c) { return lower == (c | 0x20); };
    if (end - at < std::ssize(word) || !std::equal(word.begin(), word.end(), at, same))
      return false;
    at += word.size();
    return true;
  }

  int take_sign() { return next() == '-' || next() == '+' ? (*at++ == '-' ? -1 : 1) : 1; }

  bool take_unsigned(double& value) {
    constexpr std::uint64_t kFull = 1'000'000'000'000'000'000;
    std::uint64_t digits = 0;
    std::int64_t exponent = 0;
    bool any = is_digit(next());
    for (; is_digit(next()); ++at) {
      if (digits < kFull) {
        digits = 10 * digits + (*at - '0');
      } else {
        ++exponent;
      }
    }
    if (next() == '.') {
      for (++at; is_digit(next()); ++at, any = true) {
        if (digits < kFull) digits = 10 * digits + (*at - '0'), --exponent;
      }
    }
    if (!any) {
      value = (next() | 0x20) == 'i' ? HUGE_VAL : kNaN;
      // Microsoft's printf writes nan(ind).
      if (take("nan")) return take("(ind)"), true;
      return take("infinity") || take("inf") || take("na");
    }
    if (take("e")) {
      const int sign = take_sign();
      if (!is_digit(next())) return false;
      int written = 0;
      for (; is_digit(next()); ++at) written = std::min(10 * written + (*at - '0'), 99'999);
      exponent += sign * written;
    }
    value = exponent == 0 ? static_cast<double>(digits) : times_ten_to(digits, exponent);
    return true;
  }

  // Moves only past a whole cell that is a number.
  bool take_cell(char delimiter, double& value) {
    Cursor word = *this;
    const int sign = word.take_sign();
    if (!word.take_unsigned(value)) return false;
    const char after = word.next();
    if (!(is_blank(after) || after == delimiter || ends_cells(after))) return false;
    value *= sign, at = word.at;
    return true;
  }

  bool take_keyword(std::string_view keyword) {
    while (is_blank(next())) ++at;
    return take(keyword) && is_blank(next());
  }

  void finish_line() { at = std::find_if(at, end, ends_line); }
};

// Finds the lines that start with a letter, in either case. It leaps over other lines with memchr.
class LineFinder {
 public:
  LineFinder(std::string_view text, char letter)
      : text_(text), lower_(text.find(letter)), upper_(text.find(letter ^ 0x20)) {}

  // The start of the first such line from `at` on, or the text's size.
  std::size_t next(std::size_t at) {
    while (true) {
      if (lower_ < at) lower_ = text_.find(text_[lower_], at);
      if (upper_ < at) upper_ = text_.find(text_[upper_], at);
      std::size_t start = std::min(lower_, upper_);
      if (start == text_.npos) return text_.size();
      at = start + 1;
      while (start > 0 && is_blank(text_[start - 1])) --start;
      if (start == 0 || ends_line(text_[start - 1])) return start;
    }
  }

 private:
  std::string_view text_;
  std::size_t lower_, upper_;  // where each case comes next
};

// Appends the numbers of a line. False if it stops early, with the cursor before the word.
bool read_line(Cursor& cursor, const RowSyntax& syntax, std::vector<double>& numbers) {
  std::size_t empty_cells = 0;
  bool cell_is_empty = true;
  for (char c; !ends_cells(c = cursor.next());) {
    if (c == syntax.delimiter && c != ' ') {
      empty_cells += cell_is_empty, cell_is_empty = true, ++cursor.at;
    } else if (is_blank(c)) {
      ++cursor.at;
    } else {
      Cursor word = cursor;
      double value;
      if (!word.take_cell(syntax.delimiter, value)) return false;
      if (numbers.size() + empty_cells >= syntax.most_numbers) return false;
      for (; empty_cells > 0; --empty_cells) numbers.push_back(kNaN);
      numbers.push_back(value);
      cursor = word, cell_is_empty = false;
    }
  }
  return true;
}

// Likewise, with `cells_per_word` numbers for each word.
bool read_words(Cursor& shared, const RowSyntax& syntax, std::vector<double>& numbers) {
  Cursor cursor = shared;  // a local one stays in registers
  const std::size_t wanted = syntax.cells_per_word;
  bool whole = true;
  while (whole) {
    while (is_blank(cursor.next())) ++cursor.at;
    if (ends_cells(cursor.next())) break;
    whole = numbers.size() + wanted <= syntax.most_numbers;
    std::size_t cells = 0;
    for (bool more = whole; more; cursor.at += more) {
      double value = kNaN;
      const char c = cursor.next();
      if (!(c == syntax.delimiter || is_blank(c) || ends_cells(c))) {
        whole = cursor.take_cell(syntax.delimiter, value);
      }
      if (cells++ < wanted) numbers.push_back(value);
      more = whole && cursor.next() == syntax.delimiter;
    }
    for (; whole && cells < wanted; ++cells) numbers.push_back(kNaN);
  }
  shared = cursor;
  return whole;
}

}  // namespace

[[gnu::flatten]] NumberRows number_rows(std::string_view text, const RowSyntax& syntax) {
  NumberRows rows;
  Cursor cursor = {text.data(), text.data() + text.size()};
  std::optional<LineFinder> finder;
  if (!syntax.keyword.empty()) finder.emplace(text, syntax.keyword[0]);
  while (cursor.at < cursor.end) {
    if (finder) cursor.at = text.data() + finder->next(cursor.at - text.data());
    const std::int64_t start = cursor.at - text.data();
    if (!finder || cursor.take_keyword(syntax.keyword)) {
      const std::size_t before = rows.numbers.size();
      const bool whole = syntax.cells_per_word ? read_words(cursor, syntax, rows.numbers)
                                               : read_line(cursor, syntax, rows.numbers);
      const auto length = static_cast<std::int32_t>(rows.numbers.size() - before);
      if (length > 0) rows.lengths.push_back(length), rows.starts.push_back(start);
      if (!whole) break;
    }
    cursor.finish_line();
    if (cursor.at < cursor.end) ++cursor.at;
  }
  rows.end = cursor.at - text.data();
  return rows;
}

}  // namespace face3dx
