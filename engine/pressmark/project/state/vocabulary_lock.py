"""The lock that keeps a controlled vocabulary from gaining categories."""

from pressmark.errors import PressmarkError
from pressmark.project.state.snapshot import ProjectSnapshot
from pressmark.project.types.config import ProjectConfig
from pressmark.taxonomy import Taxonomy
from pressmark.utils.label_normalization import is_uri

_SAMPLE_SIZE = 100  # categories


def is_locked(config: ProjectConfig, taxonomy: Taxonomy) -> bool:
    """Return `config.locked`, or by default whether `taxonomy` was loaded and most of its categories have URIs."""
    if config.locked is not None:
        return config.locked
    sample = taxonomy.categories[:: len(taxonomy) // _SAMPLE_SIZE + 1]
    uri_count = sum(any(map(is_uri, (category.id, *category.aliases))) for category in sample)
    return config.taxonomy_source is not None and 2 * uri_count > len(sample)


def require_unlocked(snapshot: ProjectSnapshot, label: str) -> None:
    """Raise PressmarkError if the vocabulary is locked; `label` names the category that would be added."""
    if is_locked(snapshot.config, snapshot.taxonomy_index.taxonomy):
        raise PressmarkError(f"The vocabulary is locked, so “{label}” is not added. Unlock it to add categories.")
