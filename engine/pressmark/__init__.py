"""Explainable multi-label classification of documents into a taxonomy."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pressmark.documents import Document as Document
    from pressmark.documents import Example as Example
    from pressmark.errors import Cancelled as Cancelled
    from pressmark.errors import PressmarkError as PressmarkError
    from pressmark.label_matching.resolution import match_labels as match_labels
    from pressmark.model.model import Model as Model
    from pressmark.progress import Progress as Progress
    from pressmark.readers import read_documents as read_documents
    from pressmark.readers.taxonomies.loader import read_taxonomy as read_taxonomy
    from pressmark.settings import Choice as Choice
    from pressmark.settings import Settings as Settings
    from pressmark.taxonomy import Category as Category
    from pressmark.taxonomy import Taxonomy as Taxonomy
    from pressmark.training.experiment import evaluate as evaluate
    from pressmark.training.trainer import train as train

# Exports are imported lazily: the classifiers take 0.5 s to import, which would delay the window and `inspect`.
_EXPORTS_BY_MODULE = {
    "documents": ("Document", "Example"),
    "errors": ("Cancelled", "PressmarkError"),
    "training.experiment": ("evaluate",),
    "label_matching.resolution": ("match_labels",),
    "model.model": ("Model",),
    "progress": ("Progress",),
    "readers": ("read_documents",),
    "readers.taxonomies.loader": ("read_taxonomy",),
    "settings": ("Choice", "Settings"),
    "taxonomy": ("Category", "Taxonomy"),
    "training.trainer": ("train",),
}
__all__ = [name for names in _EXPORTS_BY_MODULE.values() for name in names]


def __dir__() -> list[str]:
    return list(__all__)


def __getattr__(name: str) -> Any:
    for module, names in _EXPORTS_BY_MODULE.items():
        if name in names:
            return getattr(import_module(f"pressmark.{module}"), name)
    raise AttributeError(f"module 'pressmark' has no attribute {name!r}")
