"""Finds exported documents in their source file, which may have changed since it was imported."""

from collections import defaultdict, deque
from collections.abc import Callable, Sequence

from pressmark.documents import Document
from pressmark.export.copies.source_file import SourceFile
from pressmark.progress import Progress
from pressmark.readers.options import ReadOptions
from pressmark.readers.sources.source import ReadError


def _get_own_id(document: Document) -> str:
    """Return the id of `document`, or "" if it is only a position in its file."""
    return "" if document.id.startswith(document.source) else document.id


# In order of preference. None never matches.
_KEY_FUNCTIONS: tuple[Callable[[Document], object], ...] = (
    lambda document: (_get_own_id(document), document.title, hash(document.text), document.position),
    lambda document: (_get_own_id(document), document.title, hash(document.text)),
    lambda document: (document.id, document.title) if _get_own_id(document) and document.title else None,
    lambda document: (document.id, hash(document.text)) if _get_own_id(document) and document.text else None,
    lambda document: (document.title, hash(document.text)) if document.title and document.text else None,
)


def match_documents(documents: Sequence[Document], file_documents: Sequence[Document]) -> dict[int, int]:
    """Return the index in `documents` of each of `file_documents` that is among them, by its own index."""
    matches: dict[int, int] = {}
    pending = list(range(len(documents)))
    for get_key in _KEY_FUNCTIONS:
        if not pending:
            break
        candidates: dict[object, deque[int]] = defaultdict(deque)
        for file_index, document in enumerate(file_documents):
            if file_index not in matches and (key := get_key(document)) is not None:
                candidates[key].append(file_index)
        unmatched = []
        for index in pending:
            if file_indices := candidates.get(get_key(documents[index])):
                matches[file_indices.popleft()] = index
            else:
                unmatched.append(index)
        pending = unmatched
    return matches


def read_matching_file(
    path: str,
    content: bytes,
    candidates: Sequence[ReadOptions],
    match: Callable[[SourceFile], dict[int, int]],
    documents: Sequence[Document],
    progress: Progress,
) -> tuple[SourceFile, dict[int, int]]:
    """Return the file as read with the first of `candidates` that best reproduces `documents`, and its `match`.

    Raises ReadError if no candidate can read it.
    """
    best: tuple[tuple[int, int], SourceFile, dict[int, int]] | None = None
    errors: list[ReadError] = []
    for options in candidates:
        try:
            file = SourceFile(path, content, options, progress)
        except ReadError as error:
            errors.append(error)
        else:
            matches = match(file)
            pairs = [(file.documents[file_index], documents[index]) for file_index, index in matches.items()]
            score = len(pairs), sum(new.text == old.text and new.labels == old.labels for new, old in pairs)
            if best is None or score > best[0]:
                best = score, file, matches
            if score[1] == len(documents):
                break
    if best is None:
        raise errors[0]
    return best[1:]
