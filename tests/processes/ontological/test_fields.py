"""Ground-motion fields in OpenQuake's layout. All data are made up."""

import io
import random
import zipfile

import pytest
from scipy import stats

TITLE = "#,,\"generated_by='OpenQuake engine 3.26.2', checksum=17\"\n"
CURVES = [[0.4, 0.1, 0.025]]
INPUTS = {
    "ensemble": {
        "levels": [0.05, 0.1, 0.2],
        "quantity": "annual_rate",
        "imt": "PGA",
        "unit": "g",
        "sites": [
            {"id": name, "lon": lon, "lat": 42, "curves": CURVES} for name, lon in (("A", 13), ("B", 16))
        ],
    },
    "threshold": 0.1,
    "counting": "events",
    "fields": {"years": 1000},
    "observations": [{"site": name, "exceedances": 5, "years": 20} for name in "AB"],
}
EXACT = {"extension": "discrete", "site_scatter": 0}


def export(reaching_both=100, at_a_alone=0, weak=0.04):
    """In 1,000 years. A few more earthquakes are too weak to count."""
    events = [("ab", 0.15)] * reaching_both + [("a", 0.15)] * at_a_alone + [("ab", weak)] * 5
    values = [
        f"{number},{value:.5E},0.001,site{site}\n"
        for number, (sites, value) in enumerate(events)
        for site in sites
    ]
    return {
        "gmf-data_7.csv": TITLE + "event_id,gmv_PGA,gmv_SA(1.0),custom_site_id\n" + "".join(values),
        "events_7.csv": TITLE
        + "event_id,rup_id,rlz_id,year\n"
        + "".join(f"{n},0,0,1\n" for n in range(len(events))),
        "sitemesh_7.csv": TITLE + "custom_site_id,lon,lat\nsiteb,16,42\nsitea,13,42\n",
        "realizations_7.csv": TITLE + "rlz_id,branch_path,weight\n0,A~A,1.0\n",
    }


def test_fields_decide_where_distances_would_see_no_sharing(run):
    """Reference: every earthquake reaches both stations, so the total is twice a Poisson count of mean 2."""
    result = run(INPUTS | EXACT, fields=export())
    [total] = result["pooled"]

    assert total["fields"]["at_least"] == pytest.approx(stats.poisson.sf(4, 2))
    assert (total["tested"], total["dispersion"]) == (total["fields"], pytest.approx(2))
    assert "from the ground-motion fields" in result["summary"]


def test_site_scatter_widens_the_law_of_the_fields(run):
    [total] = run(INPUTS, fields=export())["pooled"]
    assert total["p_value"] > 1.2 * total["fields"]["p_value"]


def test_a_zip_saved_on_windows_with_its_rows_shuffled_gives_the_same_years(run):
    inputs, archive = INPUTS | {"counting": "years"}, io.BytesIO()
    with zipfile.ZipFile(archive, "w") as packed:
        for name, text in export().items():
            title, header, *rows = text.replace("custom_site_id", "site_id").splitlines()
            random.Random(2).shuffle(rows)
            packed.writestr(name, "\r\n".join([title, header, *rows, ""]).encode("utf-8-sig"))
    assert (
        run(inputs, fields={"all.zip": archive.getvalue()})["pooled"]
        == run(inputs, fields=export())["pooled"]
    )


@pytest.mark.parametrize("separator", ";\t")
def test_other_separators_give_the_same_law(run, separator):
    files = {name: text.replace(",", separator) for name, text in export().items()}
    assert run(INPUTS, fields=files)["pooled"] == run(INPUTS, fields=export())["pooled"]


def edited(name, old, new):
    files = export()
    assert old in files[name]
    return files | {name: files[name].replace(old, new)}


@pytest.mark.parametrize(
    ("change", "files", "said"),
    [
        ({"fields": {"years": 700}}, export(70), "fields.years: 700 years are too short for a record of 20"),
        ({"fields": {"years": 4000}}, export(), "That suits 1,000 years"),
        ({"fields": {"years": 10_000}}, export(200, 1600), "have 200 exceedances at B"),
        ({}, export(weak=0.12), "minimum_intensity"),
        ({"fields": None}, export(), "fields.years"),
        ({}, edited("events_7.csv", "checksum=17", "checksum=18"), "different checksums"),
        ({}, edited("events_7.csv", "\n3,0,0,1", ""), 'the event "3", which events_7.csv lacks'),
        ({}, edited("events_7.csv", "\n3,0,0,1", "\n3,0,1,1"), 'the realization "1"'),
        ({}, edited("gmf-data_7.csv", "sitea\n104", "sitea2\n104"), 'the site "sitea2"'),
        ({}, edited("gmf-data_7.csv", "1.50000E-01", "1;5"), "as OpenQuake wrote it"),
        ({}, edited("gmf-data_7.csv", "1.50000E-01", "nan"), "no ground motion"),
        ({}, edited("gmf-data_7.csv", "gmv_PGA", "gmv_PGV"), "the fields have PGV, SA(1.0)"),
        ({}, edited("sitemesh_7.csv", "16,42", "16,43"), "111.2 km from the nearest site of the fields"),
        ({}, edited("realizations_7.csv", "1.0\n", "0.5\n1,A~B,0.5\n"), "not the ensemble's 1 branches"),
        ({}, dict(list(export().items())[1:]), "lacks OpenQuake's gmf-data"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_fields_that_are_unfit_are_refused_with_their_cause(refusal, change, files, said):
    assert said in refusal(INPUTS | change, fields=files)


def test_fields_leave_nothing_of_what_a_distance_implied(run):
    quiet = INPUTS | {"observations": [{"site": name, "exceedances": 0, "years": 20} for name in "AB"]}
    near, far = (run(quiet | {"correlation_km": km}, fields=export())["pooled"] for km in (1, 1e6))
    assert near == far
