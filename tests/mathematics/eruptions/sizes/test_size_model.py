"""References are brute force: sums over fine grids in log u and log v, of the model as it is defined.

All counts are made up.
"""

import numpy as np
import pytest
from scipy import special, stats

from benchmarks.sizes.coverage import recover
from hazprobe.eruptions.sizes.checks import count_tails, poisson_interval
from hazprobe.eruptions.sizes.counts import SizeCounts, or_larger, size_class
from hazprobe.eruptions.sizes.fit import SizeFit, run_chain
from hazprobe.eruptions.sizes.likelihood import SizeModel
from hazprobe.eruptions.sizes.priors import LEAST_VARIANCE, Priors
from hazprobe.eruptions.sizes.rates import ConditionalRates

YEARS = np.tile(np.array([500.0, 150, 70])[:, None], (2, 1, 6))
YEARS[:, 0, :2] = 0
YEARS[1, 1] = 100
ERUPTIONS = np.zeros((5, 3, 6), np.int64)
ERUPTIONS[0] = [[0, 0, 2, 1, 0, 0], [25, 4, 1, 0, 0, 0], [40, 6, 0, 0, 0, 0]]
ERUPTIONS[1, 0, 4] = ERUPTIONS[2, 2, 0] = 1
COUNTS = SizeCounts(ERUPTIONS, YEARS, type=np.array([0, 1, 0, 1, 1]), region=np.array([0, 0, 1, 1, 1]))
MODEL = SizeModel(COUNTS)
LOG_U, LOG_V = np.arange(-90, 5, 0.15), np.arange(-50, 10, 0.1)


def effects(seed):
    return np.random.default_rng(seed).standard_normal(MODEL.priors.size)


def brute_force(point, volcano, of_rate=lambda k, rate: 1):
    """The mean of p(counts | rates) × Π_k of_rate(k, rate_k), over u and each v."""
    shared = MODEL.priors.shared(point)
    *shapes, alpha = 1 / (LEAST_VARIANCE + np.exp(shared.log_variance))
    recording = np.vstack([special.expit(shared.logit_recording[COUNTS.region[volcano]]), np.ones(6)])
    years = YEARS[COUNTS.region[volcano]] * recording
    over_u = 0.15 * stats.loggamma.pdf(LOG_U, alpha)
    for k, (shape, power) in enumerate(zip(shapes, np.exp(shared.log_power), strict=True)):
        mean = np.exp(shared.log_rate[COUNTS.type[volcano], k] + power * LOG_U) / special.poch(alpha, power)
        rate, counts = mean[:, None] * np.exp(LOG_V) / shape, ERUPTIONS[volcano, :, k]
        poisson = np.exp(
            special.xlogy(counts, years[:, k]).sum() + counts.sum() * np.log(rate) - years[:, k].sum() * rate
        )
        over_u *= (poisson * of_rate(k, rate)) @ (0.1 * stats.loggamma.pdf(LOG_V, shape))
    return over_u.sum()


def test_the_density_is_the_integral_over_every_volcanos_rates():
    def reference(point):
        return sum(np.log(brute_force(point, volcano)) for volcano in range(5)) - point @ point / 2

    gaps = [MODEL.log_density(point)[0] - reference(point) for point in map(effects, range(3))]
    assert np.ptp(gaps) < 1e-3


@pytest.mark.parametrize("model", [MODEL, SizeModel(COUNTS.from_period(2), width=2)])
def test_the_gradient_is_that_of_the_density(model):
    point = effects(3)[: model.priors.size] / 2
    steps = 1e-5 * np.eye(len(point))
    slopes = [
        (model.log_density(point + step)[0] - model.log_density(point - step)[0]) / 2e-5 for step in steps
    ]
    assert model.log_density(point)[1] == pytest.approx(slopes, abs=1e-5)


@pytest.mark.parametrize("volcano", [0, 1, 4])
def test_a_volcanos_moments_and_chance_are_the_integrals(volcano):
    point, record = effects(4), COUNTS.records.of_volcano[[volcano]]
    found = ConditionalRates(MODEL, point).moments(record, [50])

    def posterior_mean(of_rate):
        return brute_force(point, volcano, of_rate) / evidence

    def product(*classes):
        return posterior_mean(lambda k, rate: rate ** classes.count(k))

    evidence = brute_force(point, volcano)
    assert found.mean[0, 4] == pytest.approx(product(4) + product(5), rel=1e-3)
    assert found.square[0, 4] == pytest.approx(product(4, 4) + 2 * product(4, 5) + product(5, 5), rel=1e-3)
    quiet = posterior_mean(lambda k, rate: np.exp(-50 * rate * (k >= 2)))
    assert found.chance[0, 0, 2] == pytest.approx(1 - quiet, rel=1e-3)


def test_draws_have_those_moments_and_never_cross():
    rates, records = ConditionalRates(MODEL, effects(4)), COUNTS.records.of_volcano
    draws, exact = rates.draws(records, 40_000, np.random.default_rng(0)), rates.moments(records, [1])
    error = np.sqrt((exact.square - exact.mean**2) / len(draws))
    assert np.all(np.abs(draws.mean(axis=0) - exact.mean) < 4 * error)
    assert np.all(np.diff(draws) <= 0)
    assert abs(stats.spearmanr(draws[:, 3, 0], draws[:, 4, 0])[0]) < 0.02  # one record, two volcanoes


def test_a_rates_variance_is_that_within_the_draws_plus_that_between_them():
    """Brute force is taken at the chains' own draws, so there is no Monte Carlo error, however few they are.

    Volcanoes 3 and 4 have one record, but each has a rate of its own, so their variances add.
    """
    volcanoes, random = np.array([1, 3, 4]), np.random.default_rng(0)
    fit = SizeFit([run_chain(MODEL, volcanoes, [1], 4, random) for _ in range(2)])

    def of_largest_class(point, volcano):
        evidence, *moments = (
            brute_force(point, volcano, lambda k, rate, n=n: rate**n if k == 5 else 1) for n in range(3)
        )
        return np.array(moments) / evidence

    points = np.concatenate([chain.effects for chain in fit.chains])
    moments = np.array([[of_largest_class(point, volcano) for volcano in (1, 3)] for point in points])
    means, squares = moments[:, [0, 1, 1]].T
    within = squares - means**2

    total = within.sum(axis=0).mean() + means.sum(axis=0).var()
    assert fit.total.sd[5] ** 2 == pytest.approx(total, rel=1e-3)
    rates, rows = fit.of_records(MODEL, volcanoes, random)
    assert rates.sd[rows, 5] ** 2 == pytest.approx(within.mean(axis=1) + means.var(axis=1), rel=1e-3)


def test_known_rates_are_recovered_from_simulated_catalogues():
    one, random = np.zeros(30, np.int64), np.random.default_rng(0)
    design = SizeCounts(np.zeros((30, 3, 6), np.int64), YEARS[:1], one, one)
    found = [recover(design, truth, random) for truth in random.standard_normal((8, Priors(design).size))]
    assert 0.85 < np.mean([each["a volcano's rate"] for each in found]) < 0.95
    assert np.mean([each["total rate"] for each in found]) > 0.7


def test_sizes_fall_in_their_classes():
    assert [size_class(vei) for vei in (None, 0, 2, 3, 4, 5, 6, 7, 8)] == [0, 0, 0, 1, 2, 3, 4, 5, 5]
    assert or_larger(np.array([4, 2, 1])).tolist() == [7, 3, 1]


def test_a_count_is_judged_by_poissons_law():
    low, high = poisson_interval(7, 70, 0.9)
    assert [stats.poisson.sf(6, 70 * low), stats.poisson.cdf(7, 70 * high)] == pytest.approx([0.05, 0.05])
    gammas = stats.gamma.ppf((np.arange(4000) + 0.5) / 4000, 3)
    assert count_tails(7, gammas).at_least == pytest.approx(stats.nbinom.sf(6, 3, 0.5), rel=1e-2)
