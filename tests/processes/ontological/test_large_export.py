"""Made-up exports past a lowered limit on curve values, which are read only at the sites in use.

The reference is a small export of just those sites, of which the general reader reads every cell.
"""

import numpy as np
import pytest

import hazprobe
from hazprobe.io.hazard import model as ensemble_files
from hazprobe.io.hazard.openquake_rows import RowLayout
from tests.tables.saved import xlsx, zipped

BRANCHES, SITES, LEVELS, USED = 8, 40, [0.05, 0.1, 0.2, 0.4], [3, 17, 39]
RATES = np.random.default_rng(0).uniform(0.01, 0.05, (BRANCHES, SITES, 1)) * (0.1 / np.array(LEVELS)) ** 2
WEIGHTS = np.arange(1, BRANCHES + 1) / 36
LATE, MEAN = "hazard_curve-rlz-006-PGA_3.csv", "hazard_curve-mean-PGA_3.csv"
COUNTS = [{"site": f"s{site}", "exceedances": 1, "years": 30} for site in USED]
INPUTS = {"threshold": 0.1, "observations": COUNTS}
PERIODS = "site,start,end\n" + "".join(f"s{site},1990,2019\n" for site in USED)
PEAKS = "site,time,value\n" + "".join(f"s{site},{1980 + site}-05-01,0.15\n" for site in USED[1:])


def export(sites=range(SITES), rates=RATES):
    def file(kind, poes):
        rows = [
            f"s{site},{site:.5f},45.00000,0.00000," + ",".join(f"{poe:.6E}" for poe in poes[site])
            for site in sites
        ]
        title = f"#,,\"checksum=7, kind='{kind}', investigation_time=1.0, imt='PGA'\""
        header = "custom_site_id,lon,lat,depth," + ",".join(f"poe-{level:.7f}" for level in LEVELS)
        return "\r\n".join([title, header, *rows, ""])

    poes = -np.expm1(-rates)
    curves = {f"rlz-{branch:03d}": poes[branch] for branch in range(BRANCHES)}
    curves["mean"] = np.tensordot(WEIGHTS, poes, 1)
    weights = "".join(f"{branch},A~{branch},{weight:.7e}\n" for branch, weight in enumerate(WEIGHTS))
    files = {f"hazard_curve-{kind}-PGA_3.csv": file(kind, own) for kind, own in curves.items()}
    return files | {"realizations_3.csv": f"rlz_id,branch_path,weight\n{weights}"}


@pytest.fixture
def agrees(run, set_limit):
    def check(inputs, files, **parts):
        expected = run(inputs, ensemble=export(USED), **parts)
        set_limit("max_curve_values", BRANCHES * len(USED) * len(LEVELS))
        found = run(inputs, ensemble=files, **parts)
        del expected["settings"]["files"], found["settings"]["files"]
        assert found == expected

    return check


@pytest.mark.parametrize(
    ("inputs", "parts"),
    [
        (INPUTS, {}),
        (INPUTS | {"ensemble": {"mean_only": True}}, {}),
        ({"return_period_years": 50, "observations": COUNTS}, {}),
        (
            INPUTS
            | {"observations": [{"lon": site, "lat": 45, "exceedances": 0, "years": 9} for site in USED]},
            {},
        ),
        ({"threshold": 0.1, "unit": "g"}, {"series": PEAKS, "operating": PERIODS}),
        (
            {"return_period_years": 50, "unit": "g", "records": {"window": {"start": 1990, "end": 2019}}},
            {"series": PEAKS, "operating": PERIODS},
        ),
    ],
    ids=["ids", "mean only", "return period", "coordinates", "series", "flatfile"],
)
def test_the_result_is_that_of_the_sites_in_use_and_each_file_is_read_once(
    agrees, monkeypatch, inputs, parts
):
    skims, skim = [], RowLayout.curves
    monkeypatch.setattr(RowLayout, "curves", lambda *given: skims.append(skim(*given)) or skims[-1])
    agrees(inputs, export(), **parts)
    # One file is kept whole, and the next shows the layout.
    assert [curves.shape for curves in skims] == [(len(USED), len(LEVELS))] * (BRANCHES - 2)


@pytest.mark.parametrize("beside", [[], ["realizations_3.csv"]])
def test_a_zip_may_unpack_past_the_limit_on_what_is_kept(agrees, set_limit, beside):
    files = export()
    loose = {name: files.pop(name) for name in beside}
    set_limit("max_unpacked_bytes", sum(map(len, files.values())) * 2 // 3)
    agrees(INPUTS, {"all.zip": zipped(files)} | loose)


def test_only_three_curve_files_go_through_the_general_reader(run, set_limit, monkeypatch):
    names, find = [], ensemble_files.find_table
    monkeypatch.setattr(
        ensemble_files, "find_table", lambda file, **how: names.append(file.name) or find(file, **how)
    )
    set_limit("max_curve_values", 100)
    run(INPUTS, ensemble=export())
    assert len([name for name in names if name.startswith("hazard_curve")]) == 3


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: "\ufeff" + text,
        lambda text: text.replace(",", ";").replace(".", ","),
        lambda text: text.replace(".00000,", ",").removesuffix("\r\n"),
        lambda text: text.replace(",", "\t").encode("utf-16"),
        lambda text: xlsx({"One": [row.split(",") for row in text.splitlines()]}),
    ],
    ids=["marked", "decimal commas", "shortened", "unicode text", "workbook"],
)
def test_files_that_a_spreadsheet_saved_are_still_read(agrees, saved):
    files = export()
    agrees(INPUTS, files | {name: saved(files[name]) for name in ("hazard_curve-rlz-001-PGA_3.csv", LATE)})


def at_17(value):
    """Replace the last probability of a site that is in use."""
    last = f"{-np.expm1(-RATES[6, 17, -1]):.6E}\r"
    return lambda text: text.replace(last, f"{value}\r")


@pytest.mark.parametrize(
    ("damage", "said"),
    [
        (lambda text: text.replace("s17,17.0", "s17,17.1"), "has other sites"),
        (lambda text: text.replace("s5,5.0", "s5,5.1"), "has other sites"),
        (lambda text: text.replace("poe-0.4", "poe-0.5"), "has other levels"),
        (lambda text: text.replace("checksum=7", "checksum=8"), "has the checksum 8"),
        (lambda text: text.replace("time=1.0", "time=50.0"), "differ in investigation_time"),
        (lambda text: text[: text.index("s39,")], "has other sites"),
        (lambda text: text[:-20], "cut short"),
        (lambda text: text[:-3], "row 42"),
        (at_17("9.0E-01"), 'row 20, column "poe-0.4000000": the curve rises'),
        (at_17("-1.0E-03"), "must be 0 or more"),
        (at_17("nan"), "is blank"),
        (at_17(""), "is blank"),
        (at_17("0,0"), "row 20: has 9 cells"),
    ],
)
def test_a_damaged_file_is_refused(refusal, set_limit, damage, said):
    set_limit("max_curve_values", 100)
    files = export()
    message = refusal(INPUTS, ensemble=files | {LATE: damage(files[LATE])})
    assert LATE in message
    assert said in message


def test_the_mean_and_a_repeated_branch_are_checked_at_the_sites_in_use(refusal, set_limit):
    set_limit("max_curve_values", 100)
    other = export(rates=RATES * np.where(np.arange(SITES) == 17, 1.1, 1)[:, None])
    assert refusal(INPUTS, ensemble=export() | {MEAN: other[MEAN]}).startswith(f"{MEAN}, row 20,")
    assert "one branch two curves" in refusal(INPUTS, ensemble=export() | {f"old/{LATE}": other[LATE]})


def test_event_based_curves_are_still_noticed(refusal, set_limit):
    set_limit("max_curve_values", 100)
    assert "event-based" in refusal(INPUTS, ensemble=export(rates=(RATES * 50).round() / 50))


def test_the_limits_count_what_is_kept(refusal, set_limit):
    set_limit("max_curve_values", BRANCHES * len(USED) * len(LEVELS) - 1)
    assert refusal(INPUTS, ensemble=export()).startswith("ensemble: 96 curve values at the sites in use")
    set_limit("max_unpacked_bytes", 20_000)
    means = {f"{copy}/{MEAN}": export()[MEAN] for copy in range(7)}
    assert "bytes of files that are kept whole" in refusal(INPUTS, ensemble=export() | means)


def test_a_rival_is_read_at_the_sites_in_use_too(set_limit, tmp_path):
    def compared(sites):
        for part, rates in (("ensemble", RATES), ("rival", 2 * RATES)):
            (tmp_path / part).write_bytes(zipped(export(sites, rates)))
        result = hazprobe.model_comparison(INPUTS, ensemble=tmp_path / "ensemble", rival=tmp_path / "rival")
        del result.settings["files"]
        return result.model_dump_json()

    expected = compared(USED)
    set_limit("max_curve_values", BRANCHES * len(USED) * len(LEVELS))
    assert compared(range(SITES)) == expected
