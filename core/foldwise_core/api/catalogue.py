"""The models, metrics and figures that there are to choose from."""

from foldwise_core.figures.catalogue import FIGURES
from foldwise_core.models.catalogue import changed_settings, get_model, model_keys, model_title
from foldwise_core.models.spec import Hyperparameter
from foldwise_core.scoring.metrics import METRICS

__all__ = [
    "FIGURES",
    "METRICS",
    "Hyperparameter",
    "changed_settings",
    "get_model",
    "model_keys",
    "model_title",
]
