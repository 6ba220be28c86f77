"""Selects the language of the categories' labels from the texts that the project stores with them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from pressmark.documents import Document
from pressmark.languages import MAX_SAMPLE_TEXTS, detect_corpus_language, normalise_code
from pressmark.project.state.snapshot import ProjectSnapshot
from pressmark.project.state.transaction import Transaction
from pressmark.project.types.config import ProjectConfig
from pressmark.taxonomy import Category


def detect_collection_language(snapshot: ProjectSnapshot, incoming_documents: Sequence[Document] = ()) -> str:
    """Return the language of a sample of the project's documents and `incoming_documents`; "" if it is unknown."""
    stride = (len(snapshot.documents) + len(incoming_documents)) // MAX_SAMPLE_TEXTS + 1
    sample_records = snapshot.records.read_records(snapshot.documents.values[::stride])
    return detect_corpus_language([*(record.document for record in sample_records), *incoming_documents[::stride]])


def select_label_language(
    snapshot: ProjectSnapshot, config: ProjectConfig, incoming_documents: Sequence[Document] = ()
) -> str:
    """Return the label language that `config` names, or else the collection's configured or detected language."""
    return config.label_language or config.settings.language or detect_collection_language(snapshot, incoming_documents)


def update_label_language(transaction: Transaction, incoming_documents: Sequence[Document] = ()) -> None:
    """Relabel the categories of `transaction.snapshot` if `select_label_language` gives another language than before.

    Local edits are applied again. Labels in the former language become aliases, so records keep matching.
    """
    index, config = transaction.snapshot.taxonomy_index, transaction.config
    if config.taxonomy_source is None or not index.is_multilingual:
        return
    language = select_label_language(transaction.snapshot, config, incoming_documents)
    if not language or language == config.applied_label_language:
        return
    from pressmark.readers.taxonomies.label_selector import LabelSelector, count_label_languages

    versions = [version for version in index.get_all_versions().values() if not version.local.is_added]
    selector = LabelSelector(language, count_label_languages(version.original for version in versions).elements(), [])
    changed_versions = []
    for version in versions:
        localized = selector.localize_category(version.original)
        if (localized, localized.language) != (version.original, version.original.language):
            new = version.replace_original(localized).replace_parents(version.category.parents)
            changed_versions.append(new.make_tombstone(version.category.successor) if version.is_merged else new)
    transaction.write_categories(changed_versions)
    transaction.config = replace(config, applied_label_language=language)


def list_label_languages(categories: Iterable[Category]) -> list[str]:
    """Return the codes of the languages that `categories` have preferred labels in, most frequent first."""
    from pressmark.readers.taxonomies.label_selector import count_label_languages

    return list(dict.fromkeys(normalise_code(tag) for tag, _ in count_label_languages(categories).most_common() if tag))
