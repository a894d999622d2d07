"""How often the 90% intervals of `frequency-magnitude` hold the truth, in simulated catalogues.

python -m benchmarks.sizes.coverage ERUPTIONS VOLCANOES
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy import special

from benchmarks.sizes.lists import counts_of, given_lists, print_row
from hazprobe.arrays import Floats
from hazprobe.eruptions.sampling import LARGEST_ERROR
from hazprobe.eruptions.sizes.checks import count_tails
from hazprobe.eruptions.sizes.counts import CLASSES, MIN_VEI, SizeCounts, or_larger
from hazprobe.eruptions.sizes.fit import SizeFit, run_chain
from hazprobe.eruptions.sizes.likelihood import SizeModel
from hazprobe.eruptions.sizes.priors import LEAST_VARIANCE, Priors, Shared
from hazprobe.results.eruptions.frequency_magnitude import AGREEMENT_SIGNIFICANCE
from hazprobe.significance.verdict import decide

WORLDS, NATIONS, NATIONAL_VOLCANOES = 79, 158, 30


def simulate(design: SizeCounts, truth: Shared, random: np.random.Generator) -> tuple[SizeCounts, Floats]:
    """A catalogue and its true rates (V, K), from the model's definition: no node and no integral."""
    *shapes, alpha = 1 / (LEAST_VARIANCE + np.exp(truth.log_variance))
    power, volcanoes = np.exp(truth.log_power), len(design.type)
    activity = random.gamma(alpha, size=(volcanoes, 1)) ** power / special.poch(alpha, power)
    leaning = random.gamma(shapes, size=(volcanoes, CLASSES)) / shapes
    rates = np.exp(truth.log_rate)[design.type] * activity * leaning
    years = design.years.copy()
    years[:, :-1] *= special.expit(truth.logit_recording)
    return replace(design, eruptions=random.poisson(years[design.region] * rates[:, None])), or_larger(rates)


def covered(draws: Floats, truth: Floats) -> Floats:
    low, high = np.quantile(draws, [0.05, 0.95], axis=0)
    return (low <= truth) & (truth <= high)


def recover(design: SizeCounts, effects: Floats, random: np.random.Generator) -> dict[str, Floats]:
    """One catalogue, fitted with half the default draws."""
    truth = Priors(design).shared(effects)
    counts, rates = simulate(design, truth, random)
    model, volcanoes = SizeModel(counts), np.arange(len(rates))
    fit = SizeFit([run_chain(model, volcanoes, [1], 200, random) for _ in range(2)])
    own, rows = fit.of_records(model, volcanoes, random)
    drawn = zip(*(model.priors.shared(each) for chain in fit.chains for each in chain.effects), strict=True)
    recorded, years = or_larger(counts.eruptions[:, -1].sum(axis=0)), counts.years[0, -1]
    p_value = min(
        count_tails(count, np.array([mean])).p_value("two-sided")
        for count, mean in zip(recorded, years * fit.total.mean, strict=True)
    )
    return {
        "total rate": covered(fit.total.draws, rates.sum(axis=0)),
        "a volcano's rate": covered(own.draws[:, rows], rates).mean(axis=0),
        **{
            name: covered(np.array(draws), true).mean()
            for name, draws, true in zip(Shared._fields, drawn, truth, strict=True)
        },
        "record_disagrees": decide(p_value, CLASSES, AGREEMENT_SIGNIFICANCE).rejected,
        "error past the limit": (fit.standard_error / fit.total.sd).max() > LARGEST_ERROR,
    }


def designs(world: SizeCounts) -> Iterator[tuple[str, SizeCounts, Floats]]:
    """Each kind of catalogue, and the true effects of each one of that kind."""
    one, random = np.zeros(NATIONAL_VOLCANOES, np.int64), np.random.default_rng(1)
    yield (
        "worlds, from the fit",
        world,
        run_chain(SizeModel(world), one[:1], [1], 200, random).effects[:WORLDS],
    )
    nation = SizeCounts(world.eruptions[:NATIONAL_VOLCANOES], world.years[:1], one, one)
    yield "nations, from the priors", nation, random.standard_normal((NATIONS, Priors(nation).size))


def main() -> None:
    for title, design, truths in designs(counts_of(given_lists(__doc__))):
        found = [recover(design, truth, np.random.default_rng([2, n])) for n, truth in enumerate(truths)]
        print_row(title, *MIN_VEI)
        for name in found[0]:
            shares = np.atleast_1d(np.mean([each[name] for each in found], axis=0))
            print_row(name, *(f"{share:.1%}" for share in shares))


if __name__ == "__main__":
    main()
