"""Counts of eruptions, from the inputs or from a table: a row a volcano, frequencies, or a two-way table."""

from collections.abc import Mapping, Sequence

from hazprobe.data.eruptions.counts import Counts
from hazprobe.data.rows import TypedRows
from hazprobe.inputs.eruptions.counts import CountRow, Span
from hazprobe.inputs.tables import TableOptions
from hazprobe.io.eruptions.catalogue_headers import HARMLESS_UNITS, Headers
from hazprobe.io.eruptions.count_headers import names_a_period, span_headers
from hazprobe.io.eruptions.count_rows import ONE_PERIOD, read_count_rows
from hazprobe.io.eruptions.two_way import is_two_way, read_two_way
from hazprobe.io.tables.options import guided
from hazprobe.io.tables.search import find_table, having, naming_misplaced
from hazprobe.uploads import Uploads

_NO, _SOME_PERIODS, _TWO_WAY, _ALL_PERIODS = range(4)


def typed_counts(given: Sequence[CountRow]) -> Counts:
    rows = TypedRows("counts", given)
    return Counts(rows, lambda *_: rows)


def counts_in(uploads: Uploads, tables: Mapping[str, TableOptions], periods: Sequence[Span] = ()) -> Counts:
    """Read the part `counts`. Any `periods` help to find its header among others."""
    wanted = {(period.start, period.end) for period in periods}

    def form(headers: Sequence[str]) -> int:
        spans = {span for span, meaning in span_headers(headers).values() if meaning == "eruptions"}
        lone = len(periods) <= 1 and having(ONE_PERIOD)(headers)
        if periods and (wanted <= spans or lone):
            return _ALL_PERIODS
        if is_two_way(headers):
            return _TWO_WAY
        return _SOME_PERIODS if lone or names_a_period(headers) else _NO

    def score(headers: Sequence[str]) -> int:
        # A title may be no more than the one period's years, so the header is the fuller row.
        return 2 * found + (sum(map(bool, headers)) > 1) if (found := form(headers)) else 0

    labels = ", ".join(period.label for period in periods) or "such as 1800-2010"
    needs = f"a column for each period ({labels}), or a two-way table's 0, 1, 2, ..."
    files = guided(uploads, tables)
    with naming_misplaced(files, Headers({}).file_kinds()):
        table = find_table(
            files["counts"][0],
            score,
            needs,
            limit="max_count_rows",
            harmless_units=HARMLESS_UNITS,
            fields={period.label: [period.label] for period in periods},
        )
    counts = read_two_way(table) if form(table.names) == _TWO_WAY else read_count_rows(table)
    counts.uploads = uploads
    return counts
