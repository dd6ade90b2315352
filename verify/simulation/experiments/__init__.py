"""The built-in experiments. Each joins a sampler to its predictions and to their finite-size allowances."""

from verify.language.errors import InputError
from verify.simulation.experiment import Experiment
from verify.simulation.experiments import lasso, matrices, tails

EXPERIMENTS = {
    experiment.name: experiment
    for experiment in (
        matrices.SPIKED,
        lasso.LASSO,
        lasso.LASSO_LAW,
        matrices.LOGDET,
        matrices.LOGDET_UNIFORM,
        matrices.OVERLAP,
        tails.GAUSSIAN_NORM,
        tails.COVARIANCE,
        tails.PAC_BAYES,
        tails.ADAPTIVE_BIAS,
    )
}


def named(name: str) -> Experiment:
    if name not in EXPERIMENTS:
        raise InputError(f"There is no experiment {name!r}. Choose from: {', '.join(EXPERIMENTS)}.")
    return EXPERIMENTS[name]
