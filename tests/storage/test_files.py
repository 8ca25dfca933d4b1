import pytest
from hypothesis import given
from hypothesis import strategies as st

from restyle.errors import RestyleError
from restyle.storage.files import atomic, read_lines, read_record, read_rows, write_record, write_rows


@pytest.mark.parametrize(
    ("data", "lines"),
    [
        (b"a\n\nb\n", ["a", "", "b"]),
        (b"\xef\xbb\xbfa\r\n\r\nb", ["a", "", "b"]),
        ("a\u2028b\x0cc\x85d\n".encode(), ["a\u2028b\x0cc\x85d"]),
        (b"\n", [""]),
        (b"", []),
    ],
)
def test_only_a_newline_ends_a_line(tmp_path, data, lines):
    (tmp_path / "f").write_bytes(data)
    assert read_lines(tmp_path / "f") == lines


def test_another_encoding_is_an_error_with_file_and_line(tmp_path):
    (tmp_path / "f.txt").write_bytes(b"\xef\xbb\xbfa\nb\n\xe9\n")
    with pytest.raises(RestyleError, match=r"f\.txt, line 3: not UTF-8"):
        read_lines(tmp_path / "f.txt")


@given(st.lists(st.lists(st.text(" ab\"'\\,é"), min_size=2, max_size=2)))
def test_rows_come_back_as_written(tmp_path_factory, rows):
    path = tmp_path_factory.getbasetemp() / "rows.tsv"
    write_rows(path, ["x", "y"], rows)
    assert read_rows(path, ["x", "y"]) == rows


def test_a_failed_write_keeps_the_old_file_and_leaves_nothing_else(tmp_path):
    (tmp_path / "f").write_text("old")
    with pytest.raises(OSError, match="full"), atomic(tmp_path / "f") as partial:
        partial.write_text("half")
        raise OSError("full")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("f", "old")]


def test_a_record_of_a_later_format_is_refused(tmp_path):
    path = tmp_path / "model.json"
    record = {"method": "dast", "styles": ["a", "b"], "words": [], "settings": {}}
    write_record(path, "model", record)
    assert read_record(path, "model") == record
    path.write_text(path.read_text().replace('"version": 1', '"version": 99'))
    with pytest.raises(RestyleError, match=r"format 99.*Upgrade"):
        read_record(path, "model")
