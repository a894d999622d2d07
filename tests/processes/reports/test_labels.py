"""A number in a report says what it is, where a reader could take it for another."""

import pytest

import hazprobe
from hazprobe.processes.rendering import page_of
from tests.processes.reports.results import EXAMPLES


@pytest.mark.parametrize(("periods", "is_chosen"), [([2, 10], True), ([10], False)])
def test_the_count_at_the_top_says_why_its_level_was_chosen(periods, is_chosen):
    model = hazprobe.read_hazard_model(EXAMPLES / "floods" / "made-up-return-levels.csv", unit="m3/s")
    records = hazprobe.read_records(series=EXAMPLES / "floods" / "made-up-annual-maxima.csv")
    result = hazprobe.ontological_test(
        model, records, hazard="flood", year_starts=10, return_period_years=periods
    )

    assert (
        "the least likely of the levels" in repr(page_of("ontological-test", result).finding)
    ) == is_chosen
