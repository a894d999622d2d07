"""A plain table: a row for each branch, or for each branch at each site."""

import numpy as np

from hazprobe.arrays import Floats, Ints
from hazprobe.data.hazard.model import (
    BranchEnsemble,
    Measures,
    Site,
    bare_probabilities,
    check_site_ids,
    investigation_time_of,
    normalised,
    unit_of,
)
from hazprobe.errors import InputError
from hazprobe.inputs.hazard.ensemble import EnsembleInput
from hazprobe.io.hazard.columns import TIME, LevelColumns, chosen_rows, sites_of, unused_columns
from hazprobe.io.hazard.openquake_files import ExportHeader
from hazprobe.io.tables.labels import codes_in
from hazprobe.io.tables.table import Table
from hazprobe.limits import check_limit

WEIGHT = ("weight", "weights")
PROBABILITY = ("probability", "probabilities", "poe")
BRANCH = ("id", "branch", "branch id", "rlz id", "name", "branch name", "branch path", "model")


def read_branch_table(table: Table, given: EnsembleInput, measures: Measures) -> BranchEnsemble:
    header, curves = ExportHeader.of("", table), LevelColumns.of(table)
    time = curves.stated_time(header)
    # A column of ones beside annual rates says the same thing.
    says_annual = time == 1 and given.quantity == "annual_rate" and table.find(*TIME)
    investigation_time = investigation_time_of(given, {time: table.name} if time and not says_annual else {})
    chosen, imt = chosen_rows(table, header, measures), measures.chosen()
    columns = curves.columns or [table.require(*PROBABILITY)]
    check_limit("max_curve_values", len(table) * len(columns), "curve values", table.name)
    weight, branch = table.find(*WEIGHT), table.find(*BRANCH)
    warnings = unused_columns(table, columns, WEIGHT, BRANCH)
    table.check_totals(down=[weight] if weight else [])
    ids = codes_in(branch) if branch else None
    sites, rows = _rows_by_site(table, chosen, ids)
    check_limit("max_branches", max(rows.shape), "branches or sites", table.name)
    if curves.columns:
        values = curves.values(given)
    elif given.quantity == "annual_rate":
        raise columns[0].error(None, f"holds probabilities, but {given.name}.quantity is annual_rate")
    else:
        values = bare_probabilities(columns[0].numbers(least=0, most=1), columns[0].location)
    return BranchEnsemble(
        sites=sites,
        levels=curves.levels if curves.columns else None,
        values=values[rows],
        investigation_time=investigation_time,
        weights=_weights(table, rows, given),
        branch_ids=[ids[row] or str(index) for index, row in enumerate(rows[0])] if ids else None,
        unit=unit_of(given, dict.fromkeys(curves.stated_units(chosen), table.name)),
        imt=imt,
        warnings=warnings,
    )


def _rows_by_site(table: Table, chosen: list[int], ids: list[str | None] | None) -> tuple[list[Site], Ints]:
    """The sites, and the table's row for each site and branch."""
    by_site: dict[Site, list[int]] = {}
    sites = sites_of(table)
    for row in chosen:
        by_site.setdefault(sites[row], []).append(row)
    groups = list(by_site.values())
    check_site_ids(list(by_site), lambda index: table.location(groups[index][0]))
    if len(groups) == 1:
        return list(by_site), np.array(groups)
    if ids is None or None in ids:
        raise InputError.at(
            table.name, 'has several sites, so every row needs its branch in a "branch" column'
        )
    order = [ids[row] for row in groups[0]]
    arranged = []
    for rows in groups:
        row_of = {ids[row]: row for row in rows}
        if len(rows) != len(order) or len(row_of) != len(rows) or row_of.keys() != set(order):
            raise InputError.at(
                table.location(rows[0]), "this site needs one row for each branch, as every site does"
            )
        arranged.append([row_of[name] for name in order])
    return list(by_site), np.array(arranged)


def _weights(table: Table, rows: Ints, given: EnsembleInput) -> Floats:
    if given.weights:
        return normalised(given.weights, rows.shape[1], "ensemble.weights")
    column = table.require(*WEIGHT)
    weights = np.array(column.numbers(least=0))[rows]
    if (differs := weights != weights[0]).any():
        raise column.error(rows[differs][0], "differs from this branch's weight at the first site")
    return normalised(weights[0].tolist(), rows.shape[1], column.location())
