"""The stored form of a project's values. The keys here are part of the file format and never change."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from pressmark.documents import Document, Origin, RecordContainer, Scan, SourceReference
from pressmark.project.types.audit_results import AuditResults, MistakeTable, SetTable
from pressmark.project.types.config import ProjectConfig
from pressmark.project.types.int_map import as_ints
from pressmark.project.types.local_data import NO_LOCAL_DATA, LocalData
from pressmark.project.types.model_metadata import ModelAnnotations, ModelBundles, ModelSummary
from pressmark.project.types.project_maps import ProjectMaps
from pressmark.project.types.record import Edits, Record
from pressmark.project.types.suggestion_table import SuggestionTable
from pressmark.settings import Choice
from pressmark.stored_keys import SETTINGS_FIELDS, decode_category, encode_category, encode_full_category
from pressmark.taxonomy import Category
from pressmark.utils.stored_fields import StoredFields

CHOICE_FIELDS = StoredFields(Choice, "method threshold min_precision weights single_label")
SUMMARY_FIELDS = StoredFields(
    ModelSummary,
    "example_count methods components stored_rank_count numbering evidence_schemes",
    training_fingerprint="lesson",
    has_examples="taught",
)
SUGGESTION_FIELDS = StoredFields(
    SuggestionTable, "probabilities kinds notice", content_hashes="contents", indptr="starts", category_keys="slots"
)
BUNDLE_FIELDS = StoredFields(ModelBundles, "model scores", annotations="rows", suggestions="proposals")
MAP_FIELDS = StoredFields(
    ProjectMaps,
    "documents categories dismissed tombstones withdrawals passed_over filing_probabilities deletions saved_reviews",
    label_statuses="marks",
    review_statuses="reviews",
)
_MISTAKE_FIELDS = StoredFields(
    MistakeTable,
    "proposed_probabilities strengths",
    document_keys="documents",
    content_hashes="contents",
    suspect_keys="doubted",
    proposed_keys="proposed",
    suspect_probabilities="doubted_probabilities",
)
_SET_FIELDS = StoredFields(SetTable, "similarities", document_keys="documents", set_indices="sets")
_CONFIG_FIELDS = StoredFields(
    ProjectConfig,
    "settings choice scheme schemes_used record_schemes reserved_schemes taxonomy_source "
    "label_language applied_label_language numbering name is_active single_label locked nests_classes "
    "source_code marc_tag",
)
_LOCAL_DATA_FIELDS = StoredFields(
    LocalData,
    "original is_added is_untracked overrides added_synonyms removed_synonyms former_names "
    "pinned_labels saved_statuses",
)
_OVERRIDE_FIELDS = StoredFields(Category, "label language parents notation scope_note never_suggest")
_EDITS_FIELDS = StoredFields(Edits, "title note")
_SCAN_FIELDS = StoredFields(Scan, "digest page_texts pending_pages has_own_title pixel_digest")
_DOCUMENT_FIELDS = StoredFields(
    Document,
    "id title fields labels source position details default_scheme origins label_identifiers scan evidence "
    "name_only_schemes has_provenance timestamp container_id label_captions source_reference",
)


def encode_config(config: ProjectConfig) -> dict[str, Any]:
    nested = {"settings": SETTINGS_FIELDS.encode(config.settings), "choice": CHOICE_FIELDS.encode(config.choice)}
    return _CONFIG_FIELDS.encode(config) | nested


def decode_config(encoded: dict[str, Any]) -> ProjectConfig:
    nested = {
        "settings": SETTINGS_FIELDS.decode(encoded["settings"]),
        "choice": CHOICE_FIELDS.decode(encoded["choice"]),
        "record_schemes": tuple(encoded.get("record_schemes", ())),
        "reserved_schemes": tuple(encoded.get("reserved_schemes", ())),
    }
    return _CONFIG_FIELDS.decode(encoded | nested)


def encode_document(document: Document) -> dict[str, Any]:
    """Return the JSON object of `document`, without its empty fields."""
    encoded = {key: value for key, value in _DOCUMENT_FIELDS.encode(document).items() if value or key == "id"}
    for key in ("fields", "details"):
        if type(encoded.get(key, {})) is not dict:  # any Mapping, such as the spooled texts of a large file
            encoded[key] = dict(encoded[key].items())
    if document.scan:
        encoded["scan"] = _SCAN_FIELDS.encode(document.scan)
    if reference := document.source_reference:
        encoded["source_reference"] = reference.checksum, reference.label_hash
    return encoded


def decode_document(encoded: dict[str, Any]) -> Document:
    """Return the document of a JSON object; `encoded` is modified."""
    for key in ("labels", "label_identifiers", "evidence"):
        if key in encoded:
            encoded[key] = {name: tuple(values) for name, values in encoded[key].items()}
    if "name_only_schemes" in encoded:
        encoded["name_only_schemes"] = tuple(encoded["name_only_schemes"])
    if "origins" in encoded:
        encoded["origins"] = {label: Origin(origin) for label, origin in encoded["origins"].items()}
    if scan := encoded.get("scan"):
        encoded["scan"] = _SCAN_FIELDS.decode(scan | {key: tuple(scan[key]) for key in ("page_texts", "pending_pages")})
    return _DOCUMENT_FIELDS.decode(encoded)


def encode_stored_category(category: Category) -> tuple[Any, ...]:
    """Return the JSON array of `category`, without its source columns if they are empty."""
    has_source_data = category.language or category.statements or category.marc_heading
    return encode_full_category(category) if has_source_data else encode_category(category)


def encode_local_data(local: LocalData) -> dict[str, Any]:
    """Return the JSON object of `local`, without its empty fields."""
    if local is NO_LOCAL_DATA:
        return {}
    nested = {
        "original": local.original and encode_stored_category(local.original),
        "overrides": {_OVERRIDE_FIELDS.keys_by_field[name]: value for name, value in local.overrides.items()},
    }
    return {key: value for key, value in (_LOCAL_DATA_FIELDS.encode(local) | nested).items() if value}


def decode_local_data(encoded: dict[str, Any]) -> LocalData:
    if not encoded:
        return NO_LOCAL_DATA
    values = _convert_lists(encoded)
    overrides = values.get("overrides", {})
    nested = {
        "original": decode_category(values["original"]) if "original" in values else None,
        "overrides": {name: overrides[key] for name, key in _OVERRIDE_FIELDS.keys_by_field.items() if key in overrides},
    }
    return _LOCAL_DATA_FIELDS.decode(values | nested)


def _convert_lists(value: Any) -> Any:
    """Return the JSON `value` with tuples instead of lists."""
    if isinstance(value, dict):
        return {key: _convert_lists(item) for key, item in value.items()}
    return tuple(map(_convert_lists, value)) if isinstance(value, list) else value


def encode_record(record: Record) -> list[dict[str, Any]]:
    """Return the JSON objects of the document and of its label rows. The first also has the original and the edits."""
    encoded = [encode_document(document) for document in (record.document, *record.label_rows)]
    for row in encoded[1:]:
        row.pop("source_reference", None)
    if record.original:
        encoded[0] |= {"original": encode_document(record.original), "edits": _EDITS_FIELDS.encode(record.edits)}
    return encoded


def decode_record(encoded: list[dict[str, Any]], sources: RecordContainer, record_key: int) -> Record:
    """Return the record of a JSON array, whose source record is in `sources`; `encoded` is modified."""
    original, edits = encoded[0].pop("original", None), encoded[0].pop("edits", {})
    for values in (encoded[0], original or {}):
        if "source_reference" in values:
            values["source_reference"] = SourceReference(sources, record_key, *values["source_reference"])
    document, *label_rows = map(decode_document, encoded)
    if not original:
        return Record(document, tuple(label_rows))
    return Record(document, tuple(label_rows), decode_document(original), _EDITS_FIELDS.decode(edits))


def encode_audit_results(results: AuditResults) -> dict[str, Any]:
    return {
        "compared": results.compared_record_keys.tolist(),
        "duplicates": _encode_columns(_SET_FIELDS, results.duplicates),
        "grouped": results.clustered_keys.tolist(),
        "groups": _encode_columns(_SET_FIELDS, results.clusters),
        "words": results.cluster_keywords,
        "starting": results.is_initial_clustering,
        "checked": results.checked_keys.tolist(),
        "mistakes": _encode_columns(_MISTAKE_FIELDS, results.mistakes),
        "numbering": results.numbering,
    }


def decode_audit_results(encoded: Mapping[str, Any]) -> AuditResults:
    return AuditResults(
        compared_record_keys=as_ints(encoded["compared"]),
        duplicates=_decode_columns(_SET_FIELDS, encoded["duplicates"]),
        clustered_keys=as_ints(encoded["grouped"]),
        clusters=_decode_columns(_SET_FIELDS, encoded["groups"]),
        cluster_keywords=encoded["words"],
        is_initial_clustering=encoded["starting"],
        checked_keys=as_ints(encoded["checked"]),
        mistakes=_decode_columns(_MISTAKE_FIELDS, encoded["mistakes"]),
        numbering=encoded.get("numbering", 0),
    )


def encode_annotations(annotations: ModelAnnotations) -> dict[str, np.ndarray[Any, Any]]:
    weights = annotations.importance_weights
    return {
        "examples": annotations.example_keys,
        "taught": annotations.example_hashes,
        "tuned": annotations.tuned_hashes,
        "checked": annotations.checked_keys,
        **{f"mistakes.{key}": column for key, column in _MISTAKE_FIELDS.encode(annotations.mistakes).items()},
        "contents": annotations.content_hashes,
        "evidence": annotations.evidence_hashes,
        "order": annotations.review_order,
        "weights": np.zeros(0) if weights is None else weights,
    }


def decode_annotations(arrays: Mapping[str, np.ndarray[Any, Any]]) -> ModelAnnotations:
    mistake_columns = {key: arrays[f"mistakes.{key}"] for key in _MISTAKE_FIELDS.keys_by_field.values()}
    return ModelAnnotations(
        example_keys=arrays["examples"],
        example_hashes=arrays["taught"],
        tuned_hashes=arrays["tuned"],
        checked_keys=arrays["checked"],
        mistakes=_MISTAKE_FIELDS.decode(mistake_columns),
        content_hashes=arrays["contents"],
        evidence_hashes=arrays.get("evidence", as_ints()),
        review_order=arrays["order"],
        importance_weights=arrays["weights"] if len(arrays["weights"]) else None,
    )


def _encode_columns[T](stored_fields: StoredFields[T], table: T) -> dict[str, list[Any]]:
    return {key: column.tolist() for key, column in stored_fields.encode(table).items()}


def _decode_columns[T](stored_fields: StoredFields[T], encoded: Mapping[str, list[Any]]) -> T:
    empty_columns = stored_fields.encode(stored_fields.cls())
    return stored_fields.decode({key: np.asarray(encoded[key], empty.dtype) for key, empty in empty_columns.items()})
