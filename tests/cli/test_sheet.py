import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pin_identity.cli.client import formulas, sheet
from pin_identity.cli.client.errors import BadFile
from pin_identity.cli.client.kinds import KINDS
from pin_identity.cli.output import Failure

ROW = {"user": "a@example.com", "role": "editor", "expiresAt": "31.01.2040", "comment": "Отпуск"}
CLEAN = "user,role,expiresAt,comment\na@example.com,editor,31.01.2040,Отпуск\n"
TEXT = st.text(" \t\r\n,;\"'=+-@aя\u2028", max_size=8)


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("sheet") / "file.csv"

    def read(content, kind="assignments"):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return KINDS[kind].read(path)

    return read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1251"])
@pytest.mark.parametrize(("delimiter", "newline"), [(",", "\n"), (";", "\r\n"), ("\t", "\r")])
def test_a_file_reads_the_same_however_it_was_saved(read, encoding, delimiter, newline):
    saved = CLEAN.replace(",", delimiter).replace("\n", newline).encode(encoding)
    assert read(saved).rows == [sheet.Row(2, ROW)]


def test_headings_match_in_any_case_spacing_and_order(read):
    text = ' Comment ;"EXPIRES\nAT";Role;user;;\nОтпуск; 31.01.2040 ;editor;a@example.com\n'
    assert read(text).rows == [sheet.Row(3, ROW)]


def test_rows_have_their_real_lines_past_titles_gaps_and_cells_of_several_lines(read):
    text = 'sep=;\n"Access" list, 2040\n;;\nuser;role;comment\n\na;b;"two\nlines"\n ; ;\nc;d;\n'
    assert [row.line for row in read(text).rows] == [6, 9]


@pytest.mark.parametrize("row", ["a,editor", "a,editor,,31.01.2040"])
def test_a_row_that_does_not_fit_the_header_is_not_guessed_at(read, row):
    bad, good = read(f"user,role,expiresAt\n{row}\nb,editor,,,\n").rows
    assert "The header has 3 columns" in bad.fault
    assert good.fault is None


@pytest.mark.parametrize(
    "heading",
    [
        *["expires", "Expiry date", "validUntil", "end", "endsAt", "END_DATE", "TTL", "to", "days"],
        *["Срок", "Действует до", "Дата окончания", "по", "exprieAt", "expresAt"],
    ],
)
def test_an_unknown_column_named_like_an_end_refuses_the_file(read, heading):
    with pytest.raises(BadFile, match=r"Line 2: .* looks like an end date"):
        read(f"Title\nuser,role,{heading}\na,editor,soon\n")


@pytest.mark.parametrize("heading", ["notes", ""])
@pytest.mark.parametrize(
    "value",
    [
        *["2040-01-31T18:00:00Z", "till 31.01.2040", "1/31/40", "31-Jan-40", "31 января 2040"],
        *["Jan 31, 2040", "51166", "20400131", "2211667200", "8h", "30 дней"],
    ],
)
def test_an_unknown_column_that_holds_an_end_refuses_the_file(read, heading, value):
    with pytest.raises(BadFile, match=r"Line 3: .* looks like an end date"):
        read(f"user;{heading};role\na;;editor\nb;{value};editor\n")


def test_other_unknown_columns_are_ignored(read):
    found = read(
        "user,role,department,vendor,staff no,phone,host\n"
        "a,editor,Sales 2,Endava,51166,+7 900 123-45-67,10.20.30.40\n"
        "b,editor,Продажи,,17,8-900-12-34-56,\n"
    )
    assert [row.cells["user"] for row in found.rows] == ["a", "b"]
    assert len(found.unknown) == 5


def test_an_unknown_column_that_may_be_the_scope_refuses_the_file(read):
    with pytest.raises(BadFile, match="looks like a scope"):
        read("user,role,Проект\na,editor,Север\n")


def test_a_users_file_that_gives_roles_cannot_hold_an_end(read):
    assert read("email,fullName,expiresAt\na,b,31.01.2040\n", "users").rows
    with pytest.raises(BadFile, match="looks like an end date"):
        read("email,fullName,roleId,expiresAt\na,b,c,31.01.2040\n", "users")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("user,role,expiresAt,Expires At\n", "Line 1: Columns 3 and 4 are both expiresAt"),
        ("Title\nuser,rolle\na,b\n", "Line 2: .* Missing columns: role or"),
        ("", "Expected a header"),
        ('user,role\na,"b\nc,d\n', "Line 2: A quote is not closed"),
        ("user,role\na," + "b" * 200_000, "Line 2: .* too long"),
        ("user,role" + ",x" * 200, "200 columns at most"),
        (b"PK\x03\x04\x14\x00", "is a workbook"),
        (b"user,role\n\x98", "is not UTF-8"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_file_that_cannot_be_trusted_is_refused_with_its_cause(read, content, cause):
    with pytest.raises(Failure, match=cause):
        read(content)


def test_a_file_past_a_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr(sheet, "MAX_MEGABYTES", 1)
    monkeypatch.setattr(sheet, "MAX_ROWS", 2)
    assert len(read("user,role\n" + "a,b\n" * 2).rows) == 2
    with pytest.raises(Failure, match="more than 2 rows"):
        read("user,role\n" + "a,b\n" * 3)
    with pytest.raises(Failure, match="larger than 1 MB"):
        read(b"x" * 1_000_001)


@given(st.lists(TEXT, max_size=4), st.sampled_from(",;\t"))
def test_any_text_written_for_a_spreadsheet_reads_back(read, comments, delimiter):
    file = io.StringIO(newline="")
    rows = [["user", "role", "comment"], *(["a", "b", formulas.defuse(c)] for c in comments)]
    csv.writer(file, delimiter=delimiter).writerows(rows)
    found = read(file.getvalue()).rows
    assert [row.cells["comment"] for row in found] == [c.strip() for c in comments]


@given(TEXT, st.sampled_from(",;\t"), st.sampled_from(",;\t"))
def test_no_cell_is_a_formula_whichever_delimiter_the_spreadsheet_expects(text, written, expected):
    file = io.StringIO(newline="")
    csv.writer(file, delimiter=written).writerow(["a", formulas.defuse(text), "b"])
    file.seek(0)
    cells = [cell for row in csv.reader(file, delimiter=expected) for cell in row]
    assert not [cell for cell in cells if cell.lstrip().startswith(("=", "+", "-", "@"))]
