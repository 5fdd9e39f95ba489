"""Odd quotes and uneven rows read the same wherever a file is cut into blocks."""

from io import StringIO

import pytest

from foldwise_core.data.readers.splitter import Dialect, split_cells, standard_blocks


def split(text, separator=",", size=10_000):
    dialect, stray = Dialect(separator, width=3), set()
    blocks = standard_blocks(StringIO(text), dialect, size, stray)
    rows = [row for block in blocks for row in split_cells("a.csv", block, dialect).to_pylist()]
    return [[cell for cell in row.values() if cell is not None] for row in rows], stray


@pytest.mark.parametrize("size", [1, 20, 10_000])
@pytest.mark.parametrize("separator", ",\t|§ ")
@pytest.mark.parametrize(
    ("written", "read", "is_stray"),
    [
        ('"a,b"', "a,b", False),
        ('"two\nlines"', "two\nlines", False),
        ('"""hi"",you"', '"hi",you', False),
        (r'"\"hi\"!"', '"hi"!', False),
        (' "a,b" ', "a,b", False),
        ('12"', '12"', False),
        ('"open', '"open', True),
        ('"big"one', '"big"one', True),
        ('"a"b"c"', 'a"b"c', True),
    ],
)
def test_quotes(written, read, is_stray, separator, size):
    text = f'x,y,z\n1,{written},"2"\n3,"4",5'.replace(",", separator)
    rows = [["x", "y", "z"], ["1", read.replace(",", separator), "2"], ["3", "4", "5"]]
    assert split(text, separator, size) == (rows, {1} if is_stray else set())


def test_two_stray_quotes_do_not_join_the_rows_between_them():
    rows, stray = split('1,"a\nb",2\n3,"open,4\n5,6,7\n8,shut",9\n')
    assert [row[1] for row in rows] == ["a\nb", '"open', "6", 'shut"']
    assert stray == {1}


def test_uneven_rows_keep_their_places():
    rows, _ = split('Title\n\na,b,c\n"1\n2",3\n4,5,6,7\n8,9,0\nx,y\n')
    assert rows == [["Title"], [""] * 3, [*"abc"], ["1\n2", "3"], [*"4567"], [*"890"], [*"xy"]]
