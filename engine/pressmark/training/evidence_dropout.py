"""Lets one model serve records with and without labels in other schemes.

Examples usually have every scheme, while new records may have none. So the examples keep only the evidence that the
unlabelled documents have, and a random part of them loses it all (feature dropout).
"""

import zlib
from collections.abc import Sequence
from dataclasses import replace

from pressmark.documents import DESCRIPTIVE_EVIDENCE, Document, Example

_MIN_RETENTION = 0.5  # of the examples, however few unlabelled documents have such evidence


def apply_evidence_dropout(examples: Sequence[Example], unsorted: Sequence[Document]) -> Sequence[Example]:
    """Return `examples` with label evidence about as frequent as in `unsorted`, but in _MIN_RETENTION at least."""
    example_count = sum(1 for example in examples if _get_schemes(example.document))
    if not example_count:
        return examples
    unsorted_schemes = [schemes for document in unsorted if (schemes := _get_schemes(document))]
    retained_kinds = set(DESCRIPTIVE_EVIDENCE).union(*unsorted_schemes)
    retention = max(len(unsorted_schemes) / max(len(unsorted), 1) * len(examples) / example_count, _MIN_RETENTION)

    def apply_dropout(document: Document) -> Document:
        # Hashing the title gives duplicates the same outcome, whatever the order of the examples.
        is_retained = zlib.crc32(document.title.encode(errors="surrogatepass")) < retention * 2**32
        kinds = (retained_kinds if unsorted else document.evidence or ()) if is_retained else DESCRIPTIVE_EVIDENCE
        evidence = {kind: values for kind, values in (document.evidence or {}).items() if kind in kinds}
        return replace(document, evidence=evidence)

    return [replace(example, document=apply_dropout(example.document)) for example in examples]


def _get_schemes(document: Document) -> set[str]:
    return set(document.evidence).difference(DESCRIPTIVE_EVIDENCE) if document.evidence else set()
