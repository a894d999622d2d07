import pytest

from hazprobe.data.eruptions.intake import DropReason
from hazprobe.reports.eruptions.sections import REASONS
from hazprobe.results.distributions import Distribution
from hazprobe.wording import digits_for, exact, number, p_value, percent, short


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        (number(999.6), "1,000"),
        (number(0.00009996), "0.000100"),
        (number(5e-324, 1), "5 × 10⁻³²⁴"),
        (exact(100.0), "100"),
        (exact(0.1 + 0.2), "0.3"),
        (percent(0), "0%"),
        (percent(0.9899), "99%"),
        (percent(0.99996), "over 99.9%"),
        (p_value(0, 0.05), "0"),
        (p_value(0.0501, 0.05), "0.0501"),
        (p_value(0.01249, 0.0125), "0.012"),
        (p_value(0.01251, 0.0125), "0.013"),
        (p_value(0.01667, 0.05 / 2.99), "0.0167"),
        (number(0.0018462, digits_for(0.0018462, 1e-6)), "0.0018462"),
    ],
)
def test_rounding_does_not_change_what_a_number_says(written, expected):
    assert written == expected


def test_long_names_that_differ_at_the_end_stay_apart_and_wide_letters_count_twice():
    assert short("Station " * 9 + "1", 20) != short("Station " * 9 + "2", 20)
    assert len(short("山" * 30, 20)) <= 11


@pytest.mark.parametrize(
    ("levels", "expected"),
    [
        ([0.95, 0.5, 0.05], ([0.05, 0.95], "90% interval")),
        ([0.001, 0.1, 0.8], ([0.001, 0.8], "0.1% to 80% quantiles")),
        ([0.5, 0.9], ([], "")),
    ],
)
def test_an_interval_is_named_for_the_quantiles_that_were_asked_for(levels, expected):
    quantiles = [{"probability": level, "value": level} for level in levels]
    distribution = Distribution(mean=0.5, sd=0.3, quantiles=quantiles)
    assert (distribution.interval, distribution.interval_name) == expected


def test_every_reason_to_drop_a_row_has_words():
    assert set(REASONS) == set(DropReason)
