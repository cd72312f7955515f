#include "face3dx/number_rows.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace face3dx {
namespace {

constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();
constexpr double kExactPowers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                   1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                   1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

bool is_digit(char c) { return '0' <= c && c <= '9'; }
bool is_blank(char c) { return c == ' ' || c == '\t' || c == '"'; }
bool ends_line(char c) { return c == '\n' || c == '\r'; }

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
      return take("infinity") || take("inf") || take("nan") || take("na");
    }
    if (take("e")) {
      const int sign = take_sign();
      if (!is_digit(next())) return false;
      int written = 0;
      for (; is_digit(next()); ++at) written = std::min(10 * written + (*at - '0'), 99'999);
      exponent += sign * written;
    }
    value = times_ten_to(digits, exponent);
    return true;
  }

  bool take_keyword(std::string_view keyword) {
    while (is_blank(next())) ++at;
    return take(keyword) && is_blank(next());
  }

  void finish_line() { at = std::find_if(at, end, ends_line); }
};

// Appends the numbers of a line. False if it stops early, with the cursor before the word.
bool read_line(Cursor& cursor, const RowSyntax& syntax, std::vector<double>& numbers) {
  const auto ends_cells = [](char c) { return ends_line(c) || c == '#'; };
  std::size_t empty_cells = 0;
  bool cell_is_empty = true;
  for (char c; !ends_cells(c = cursor.next());) {
    if (c == syntax.delimiter && c != ' ') {
      empty_cells += cell_is_empty, cell_is_empty = true, ++cursor.at;
    } else if (is_blank(c)) {
      ++cursor.at;
    } else {
      Cursor word = cursor;
      const int sign = word.take_sign();
      double value;
      if (!word.take_unsigned(value)) return false;
      const char after = word.next();
      if (!(is_blank(after) || after == syntax.delimiter || ends_cells(after))) return false;
      if (numbers.size() + empty_cells >= syntax.most_numbers) return false;
      for (; empty_cells > 0; --empty_cells) numbers.push_back(kNaN);
      numbers.push_back(sign * value);
      cursor = word, cell_is_empty = false;
    }
  }
  return true;
}

}  // namespace

NumberRows number_rows(std::string_view text, const RowSyntax& syntax) {
  NumberRows rows;
  Cursor cursor = {text.data(), text.data() + text.size()};
  while (cursor.at < cursor.end) {
    if (syntax.keyword.empty() || cursor.take_keyword(syntax.keyword)) {
      const std::size_t before = rows.numbers.size();
      const bool whole = read_line(cursor, syntax, rows.numbers);
      const auto length = static_cast<std::int32_t>(rows.numbers.size() - before);
      if (length > 0) rows.lengths.push_back(length);
      if (!whole) break;
    }
    cursor.finish_line();
    if (cursor.at < cursor.end) ++cursor.at;
  }
  rows.end = cursor.at - text.data();
  return rows;
}

}  // namespace face3dx
