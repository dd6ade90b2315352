"""Monte Carlo checks of predictions, and the predictions themselves. Each name is imported on first use."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from verify.simulation.prediction import Prediction as Prediction
    from verify.simulation.runs import Simulation as Simulation
    from verify.simulation.runs import simulate as simulate

_HOMES = {
    "runs": "simulate Simulation",
    "prediction": "Prediction",
    "theory.lasso": "LassoState lasso_state lasso_optimal lasso_calibration lasso_alpha_min",
    "theory.limits": "spiked_eigenvalue spiked_overlap spherical_free_energy spherical_overlap "
    "marchenko_pastur_stieltjes logdet_limit logdet_variance",
    "theory.bounds": "effective_rank gaussian_norm_bound covariance_rate adaptive_bias_bound logdet_uniform_bound",
}
_HOME_OF = {name: module for module, names in _HOMES.items() for name in names.split()}

__all__ = list(_HOME_OF)


def __getattr__(name: str) -> Any:
    if name not in _HOME_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOME_OF[name]}"), name)
