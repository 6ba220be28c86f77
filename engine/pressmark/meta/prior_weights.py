"""Prior weights of the meta-models: used without training data, and as the target of regularization."""

import json
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import pressmark_resources
from pressmark.method_catalog import COMPONENTS
from pressmark.numeric.logistic import Calibration


def get_prior_weights_path(components: Iterable[str]) -> Path:
    """Return the path of the prior weights for an ensemble of `components`.

    A component that is correlated with all others shifts their weights too, so its registry entry names another file.
    """
    file_names = filter(None, (COMPONENTS[name].prior_weights_file for name in components))
    return pressmark_resources.RESOURCE_DIRECTORY / next(file_names, "default_weights.json")


@cache
def load_prior_weights(components: tuple[str, ...]) -> dict[str, list[float]]:
    """Return the priors by name: [*knot weights, baseline, scale] of a feature, [slope, intercept] of a calibration."""
    weights: dict[str, list[float]] = json.loads(get_prior_weights_path(components).read_bytes())
    return weights


def get_prior_calibration(component: str) -> Calibration:
    return Calibration(*load_prior_weights((component,)).get(f"calibration.{component}", ()))
