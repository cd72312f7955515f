import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from face3dx.geometry import number_rows


@pytest.mark.parametrize("style", ["%.6f", "%+g", "%.9E", "%d", "%.18e", "%.30f", "%r"])
def test_numbers_equal_pythons(style):
    rng = np.random.default_rng(0)
    values = rng.normal(size=3000) * 10.0 ** rng.integers(-5, 6, 3000)
    words = [style % value for value in values.tolist()]
    read = number_rows(" ".join(words).encode(), 3000).numbers
    last_bit = 2.3e-16 * (style in ("%.18e", "%.30f", "%r"))
    assert_allclose(read, [float(word) for word in words], rtol=last_bit, atol=0)


@given(st.lists(st.text("0123456789+-.eEinfa", min_size=1, max_size=7), max_size=50))
def test_a_word_is_a_number_where_python_says_so(words):
    for word in [*words, "1e999", "0e99999", "1e-999", "-inf", "NaN", ".", "1.", ".5", "1e"]:
        read = number_rows(word.encode(), 9)
        try:
            expected = [float(word)]
        except ValueError:
            expected = [np.nan] if word.lstrip("+-") == "na" and read.end else []
        assert_allclose(read.numbers, expected, rtol=1e-15)
        assert read.end == len(word) * len(expected)


def test_cells_lines_and_comments():
    text = b'1,"2", 3,,\r\n,,,\r# 9\n4,,6 # 9\n7 8x 9'
    numbers, lengths, starts, end = number_rows(text, 99, ",")
    assert_array_equal(numbers, [1, 2, 3, 4, np.nan, 6, 7])
    assert lengths.tolist() == [3, 3, 1] and text[end:] == b"8x 9"
    assert [text[start : start + 1] for start in starts] == [b"1", b"4", b"7"]


def test_each_word_is_cut_or_padded():
    text = b"f 1/2/3 4//5  -6 # 9\r" + b"g" * 999 + b"\nf 7/ -nan(ind)/8\nf 9/x"
    numbers, lengths, _, end = number_rows(text, 99, "/", "f", 2)
    assert_array_equal(numbers[:10], [1, 2, 4, np.nan, -6, np.nan, 7, np.nan, np.nan, 8])
    assert lengths.tolist()[:2] == [6, 4] and text[end:] == b"x"


def test_a_keyword_picks_lines_and_the_limit_stops_them():
    text = b"v 1 2\nvt 9\n\tV\t3\nusemtl v 9\nv 4 5"
    assert number_rows(text, 99, keyword="v").numbers.tolist() == [1, 2, 3, 4, 5]
    assert text[number_rows(text, 4, keyword="v").end :] == b"5"
