"""Find the sheet, the delimiter and the header row, by the columns that the caller needs."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import islice, takewhile
from typing import NamedTuple

from hazprobe.data.names import cell_text, header_key
from hazprobe.errors import InputError, MissingColumns, Problem
from hazprobe.io.tables.formats import sheets_of
from hazprobe.io.tables.notation import is_number
from hazprobe.io.tables.options import guide_of
from hazprobe.io.tables.sheets import CELLS_PER_ROW, Sheet, most_cells, too_many_cells
from hazprobe.io.tables.table import Table
from hazprobe.uploads import Upload, Uploads
from hazprobe.wording import quoted, some_quoted

HEADER_WITHIN_ROWS = 60
WIDEST_HEADER = 16_384


class NoTableError(InputError):
    """The table that was asked for is not where it should be. It may have been sent as another part."""


class _Candidate(NamedTuple):
    sheet: Sheet
    number: int
    headers: list[str]

    @property
    def width(self) -> int:
        return sum(map(bool, self.headers))


def read_table(
    upload: Upload, *columns: str | Sequence[str], may_be_empty: bool = False, limit: str | None = None
) -> Table:
    """The table whose header has all these columns. A tuple lists the names that one column may have."""
    names = [[column] if isinstance(column, str) else column for column in columns]
    needs = "the columns " + ", ".join(quoted(column[0]) for column in names)
    if (guide := guide_of(upload)).part:
        needs += f" ({guide.location('columns')} maps other headers)"
    fields = {column[0]: column for column in names}
    return find_table(upload, having(*names), needs, may_be_empty=may_be_empty, limit=limit, fields=fields)


def having(*columns: Sequence[str]) -> Callable[[Sequence[str]], bool]:
    """Whether a row has one of the names of each of these columns."""
    keys = [set(map(header_key, names)) for names in columns]

    def has_all(headers: Sequence[str]) -> bool:
        present = set(map(header_key, headers))
        return all(names & present for names in keys)

    return has_all


def find_table(
    upload: Upload,
    score: Callable[[Sequence[str]], int],
    needs: str,
    *,
    may_be_empty: bool = False,
    header_only: bool = False,
    limit: str | None = None,
    harmless_units: str = "",
    fields: Mapping[str, Sequence[str]] | None = None,
) -> Table:
    """The table under the row that `score` rates highest, from its cells as text; 0 or False rules a row out.

    Within a sheet the first such row wins. Two sheets that tie are refused. `needs` ends the
    sentence "found no header row with ..." of a `NoTableError`. A header with no rows under it is
    refused, unless the table `may_be_empty`. `limit` names the setting that bounds its rows. A first row
    whose cells all match the pattern `harmless_units`, in brackets or not, is skipped. `fields` has the
    headers of each field that a user could map, so that the error can say which are missing.
    """
    sheets = sheets_of(upload)
    candidates, faults = _candidates(upload.name, sheets)
    guide = guide_of(upload)
    scores = [score(guide.names(candidate.headers)) for candidate in candidates]
    if not (top := max(scores, default=0)):
        if faults:
            raise faults[0]
        said, headers = _what_was_found(candidates)
        absent = [field for field, own in (fields or {}).items() if not having(own)(guide.names(headers))]
        raise NoTableError.at(
            MissingColumns.at(upload.name, absent, headers), f"found no header row with {needs}{said}"
        )
    best: dict[int, _Candidate] = {}
    for candidate, rating in zip(candidates, scores, strict=True):
        if rating == top:
            best.setdefault(id(candidate.sheet), candidate)
    names = [quoted(candidate.sheet.name) for candidate in best.values() if candidate.sheet.name is not None]
    if len(names) > 1:
        raise InputError.at(
            upload.name,
            f"the sheets {', '.join(names[:5])} all have {needs}. Hide or remove all but the one to be read",
        )
    sheet, number, _ = max(best.values(), key=lambda candidate: candidate.width)
    several = len(sheets) > 1 and sheet.name is not None
    name = f"{upload.name}, sheet {quoted(sheet.name or '')}" if several else upload.name
    if header_only:
        down_to_header = list(takewhile(lambda row: row[0] <= number, sheet.rows()))
        sheet = replace(sheet, rows=partial(iter, down_to_header))
    table = Table(name, sheet, number, guide, limit, harmless_units)
    if not (len(table) or may_be_empty):
        raise InputError.at(name, f"has a header in row {number}, but no rows of data under it")
    return table


def first_rows(upload: Upload) -> list[Sequence[str]]:
    """Every row that could be a header."""
    candidates, _ = _candidates(upload.name, sheets_of(upload))
    return [guide_of(upload).names(candidate.headers) for candidate in candidates]


def _candidates(name: str, sheets: Sequence[Sheet]) -> tuple[list[_Candidate], list[InputError]]:
    """The first rows of each sheet, and what stopped any. A fault in the chosen sheet shows again later."""
    candidates, faults, room = [], [], most_cells()
    for sheet in sheets:
        if room < 0:
            raise too_many_cells(name)
        rows = (row for row in sheet.rows() if any(row[1]))
        try:
            for number, cells in islice(rows, HEADER_WITHIN_ROWS):
                candidates.append(_Candidate(sheet, number, list(map(cell_text, cells[:WIDEST_HEADER]))))
                room -= CELLS_PER_ROW * min(len(cells), WIDEST_HEADER)
        except InputError as fault:
            # A wrong delimiter can trip on quotes, which is no fault of the file.
            if len(sheets) == 1 or sheet.delimiter is None:
                faults.append(fault)
    return candidates, faults


def _what_was_found(candidates: Sequence[_Candidate]) -> tuple[str, list[str]]:
    """Return the end of a refusal, and the likeliest header if any row could be one."""
    if not candidates:
        return ". It has no rows", []
    widest = max(candidates, key=lambda candidate: candidate.width)
    # A header is the first row that is nearly as full as any: titles are shorter, and data comes later.
    header, *below = (row for row in candidates if row.sheet is widest.sheet and 2 * row.width > widest.width)
    shown = [text for text in header.headers if text]
    if len(shown) == 1 and " " in shown[0]:
        advice = "Put commas, semicolons or tabs between cells"
        return f". Row {header.number} is one cell, {quoted(shown[0])}. {advice}", []
    numbers = [[is_number(text) for text in row.headers] for row in (header, *below[:1])]
    if any(numbers[0]) and numbers[0] == numbers[-1]:
        return f". Row {header.number} reads like data, so the header may be missing", []
    return f". Row {header.number} has {some_quoted(shown)}", shown


class FileKind(NamedTuple):
    """The kind of table that a file part takes."""

    what: str
    is_header: Callable[[Sequence[str]], object]
    is_taken: bool = True
    """It is False for a kind that belongs to other questions."""


@contextmanager
def naming_misplaced(uploads: Uploads, kinds: Mapping[str, FileKind]) -> Iterator[None]:
    """If a reader finds no header of its own, name the first other part whose header the file has."""
    try:
        yield
    except InputError as error:
        if not any(isinstance(each, NoTableError) for each in (error, error.__cause__)):
            raise
        files = {part: sent[0] for part, sent in uploads.items() if part in kinds and sent}
        failed = error.problems[0].location
        files |= {part: file for part in files for file in uploads[part] if failed.endswith(file.name)}
        homes = {part: _likely_part(file, part, kinds) for part, file in files.items()}
        # A failure that names no file, such as a missing part, may be the fault of any.
        for part in [part for part in files if files[part].name in failed] or files:
            if (home := homes[part]) != part:
                if not kinds[home].is_taken:
                    advice = f"Send {kinds[part].what} in its place"
                elif homes.get(home) == part:
                    advice = f"It and {files[home].name} are swapped: send each in the other's place"
                elif homes.get(home) == home:
                    advice = f"Send {kinds[part].what} in its place, or else send it as {home}"
                else:
                    advice = f"Send it as {home}"
                message = f"was sent as {part}, but looks like {kinds[home].what}. {advice}"
                raise InputError(Problem(files[part].name, message), *error.problems) from None
        raise


def _likely_part(file: Upload, part: str, kinds: Mapping[str, FileKind]) -> str:
    try:
        rows = first_rows(file)
    except InputError:  # It is no table, which its own reader may not need.
        return part
    return next((name for name in (part, *kinds) if any(map(kinds[name].is_header, rows))), part)
