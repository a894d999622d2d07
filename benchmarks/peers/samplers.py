"""Stan, PyMC with nutpie, and NumPyro, each compiled once and then ready to run."""

import resource
import shutil
import time
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.peers.model import CHAINS, WARM_UP, Run, Sampler, Statistics
from hazprobe.arrays import Floats

_NAMES = "share", "rate", "cv", "recording"


def _columns(draws: Mapping[str, Any]) -> Floats:
    count = np.size(draws["share"])
    return np.hstack([np.asarray(draws[name]).reshape(count, -1) for name in _NAMES])


def _children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def stan(statistics: Statistics, folder: Path) -> Sampler:
    from cmdstanpy import CmdStanModel, disable_logging

    disable_logging()
    source = folder / "eruptions.stan"
    if not source.exists():
        shutil.copy(Path(__file__).with_name(source.name), source)
    model = CmdStanModel(stan_file=source, stanc_options={"O1": True})
    data = asdict(statistics) | {"K": len(statistics.totals), "J": len(statistics.years)}

    def sample(seed: int, draws: int) -> Run:
        start = _children_seconds()
        fit = model.sample(
            data,
            chains=CHAINS,
            parallel_chains=1,
            iter_warmup=WARM_UP,
            iter_sampling=draws,
            seed=seed,
            show_progress=False,
        )
        return Run(_columns(fit.stan_variables()), _children_seconds() - start)

    return sample


def pymc_with_nutpie(statistics: Statistics, folder: Path) -> Sampler:
    import nutpie
    import pymc
    from pytensor import tensor

    with pymc.Model() as model:
        bounds = (0, 1), statistics.rate_bounds, statistics.cv_bounds, (0, statistics.most_recording)
        parameters = [pymc.Uniform(name, *pair) for name, pair in zip(_NAMES, bounds, strict=True)]
        pymc.Potential("counts", statistics.log_likelihood(*parameters, tensor, tensor.gammaln))
    compiled = nutpie.compile_pymc_model(model)

    def sample(seed: int, draws: int) -> Run:
        start = time.process_time()
        trace = nutpie.sample(
            compiled, draws=draws, tune=WARM_UP, chains=CHAINS, cores=1, seed=seed, progress_bar=False
        )
        return Run(_columns(trace.posterior), time.process_time() - start)

    return sample


def numpyro_nuts(statistics: Statistics, folder: Path) -> Sampler:
    import jax
    import numpyro
    from numpyro import distributions, infer

    numpyro.enable_x64()

    def model() -> None:
        bounds = (0, 1), statistics.rate_bounds, statistics.cv_bounds, (0, statistics.most_recording)
        pairs = zip(_NAMES, bounds, strict=True)
        parameters = [numpyro.sample(name, distributions.Uniform(*pair)) for name, pair in pairs]
        numpyro.factor("counts", statistics.log_likelihood(*parameters, jax.numpy, jax.scipy.special.gammaln))

    def chain(key: Any, draws: int) -> Any:
        mcmc = infer.MCMC(infer.NUTS(model), num_warmup=WARM_UP, num_samples=draws, progress_bar=False)
        mcmc.run(key)
        return mcmc.get_samples()

    compiled = jax.jit(chain, static_argnums=1)

    def sample(seed: int, draws: int) -> Run:
        start = time.process_time()
        chains = [compiled(key, draws) for key in jax.random.split(jax.random.PRNGKey(seed), CHAINS)]
        joined = {name: np.concatenate([one[name] for one in chains]) for name in _NAMES}
        return Run(_columns(joined), time.process_time() - start)

    return sample


SAMPLERS = {"Stan": stan, "PyMC with nutpie": pymc_with_nutpie, "NumPyro": numpyro_nuts}
