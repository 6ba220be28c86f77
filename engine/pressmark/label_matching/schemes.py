"""Selects the label schemes to read: one per family, which is the set of documents with the same default scheme."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from pressmark.documents import Document
from pressmark.errors import PressmarkError
from pressmark.label_matching.matcher import LabelMatcher, Outcome
from pressmark.progress import Progress
from pressmark.readers.profiles.subject_headings import UNNAMED_SCHEME, normalize_scheme_name

SCHEME_SEPARATOR = ", "
MAX_SAMPLE_SIZE = 5000  # records per scheme; a larger sample does not change the selection
MIN_COVERAGE = 0.3
BROADER_MATCH_WEIGHT = 0.8

type Schemes = Mapping[str, tuple[str, ...]]  # family -> the schemes to read from its records
type _LabelSets = dict[tuple[str, str], list[tuple[str, ...]]]  # (family, scheme) -> labels of each record


@dataclass(frozen=True)
class _SchemeScore:
    """How well one scheme of one family matches the taxonomy."""

    family: str
    scheme: str
    value: float  # matched records, discounted if the matches are rare, broader or concentrated
    match_rate: float  # matched records / records with labels in the scheme
    category_count: int


def select_schemes(
    documents: Sequence[Document], matcher: LabelMatcher | None, requested: str, progress: Progress
) -> Schemes:
    """Return the schemes to read for each family in `documents`.

    These are the `requested` ones if given, else the best match according to `matcher`, else the defaults.
    Raises PressmarkError if a name in `requested` is unknown or ambiguous.
    """
    schemes_by_family: dict[str, dict[str, None]] = defaultdict(dict)
    for document in documents:
        schemes_by_family[document.default_scheme].update(document.labels)  # type: ignore[arg-type]
    names = sorted({scheme for schemes in schemes_by_family.values() for scheme in schemes})
    if requested.strip():
        return dict.fromkeys(
            schemes_by_family,
            require_schemes(requested, names, list(schemes_by_family)) if names else (requested.strip(),),
        )
    if len(names) < 2 and set(names) <= schemes_by_family.keys():
        return {family: tuple(names) or (family,) for family in schemes_by_family}
    label_sets: _LabelSets = defaultdict(list)
    for document in documents:
        for scheme, labels in document.labels.items():
            if labels:
                label_sets[document.default_scheme, scheme].append(
                    matcher.apply_identifiers(labels, document.label_identifiers) if matcher else labels
                )
    scores = []
    for index, ((family, scheme), records) in enumerate(sorted(label_sets.items())):
        progress.report(index / len(label_sets))
        if matcher and (score := _score_scheme(family, scheme, records, matcher)).value:
            scores.append(score)
    selected = _select_best_schemes(scores, len(matcher.taxonomy)) if matcher else {}
    selected = selected or _select_default_schemes(documents, label_sets, allow_any_scheme=matcher is None)
    primary_scheme = next(iter(selected.values()), None)
    return {family: (selected.get(family) or primary_scheme or family,) for family in schemes_by_family}


def resolve_scheme_names(requested: str, names: Sequence[str], defaults: Sequence[str]) -> dict[str, list[str]]:
    """Return the schemes that each name in `requested` (separated by "," or "+") refers to.

    A name matches `names` and `defaults` case-insensitively, or else a substring of exactly one of `names`, or else
    the canonical name of its vocabulary (DDC for dewey). An unknown or ambiguous name maps to an empty list.
    """
    known_names = sorted({*names, *defaults})
    is_single_name = requested.strip().casefold() in map(str.casefold, known_names)
    resolved = {}
    for part in [requested] if is_single_name else requested.replace("+", ",").split(","):
        exact_matches = [name for name in known_names if name.casefold() == part.strip().casefold()]
        partial_matches = _find_partial_matches(part, names)
        canonical_matches = [name for name in known_names if name == normalize_scheme_name(part)]
        resolved[part.strip()] = exact_matches or (partial_matches if len(partial_matches) == 1 else canonical_matches)
    return resolved


def _find_partial_matches(part: str, names: Sequence[str]) -> list[str]:
    return [name for name in names if part.strip().casefold() in name.casefold()]


def require_schemes(requested: str, names: list[str], defaults: list[str]) -> tuple[str, ...]:
    """Return all schemes of `resolve_scheme_names`. Raises PressmarkError for an unknown or ambiguous name."""
    resolved = resolve_scheme_names(requested, names, defaults)
    for part in (part for part, schemes in resolved.items() if not schemes):
        partial_matches = _find_partial_matches(part, names)
        problem = "Several label schemes are named like" if partial_matches else "No record has labels in the scheme"
        raise PressmarkError(f"{problem} {part!r}. The records have: {', '.join(names) or 'none'}.")
    return tuple(dict.fromkeys(scheme for schemes in resolved.values() for scheme in schemes))


def _score_scheme(family: str, scheme: str, records: list[tuple[str, ...]], matcher: LabelMatcher) -> _SchemeScore:
    sample = records[:: len(records) // MAX_SAMPLE_SIZE + 1]
    category_counts: Counter[str] = Counter()
    weighted_matches = matched_records = matched_labels = 0.0
    for labels in sample:
        matches = [match for match in map(matcher.match, labels) if match.candidates]
        if matches:
            category_counts.update(match.candidates[0] for match in matches)
            matched_records += 1
            matched_labels += len(matches)
            weighted_matches += (
                BROADER_MATCH_WEIGHT if all(match.outcome is Outcome.BROADER for match in matches) else 1
            )
    # Include the rate over distinct labels, or one frequent heading that equals a caption would dominate.
    distinct_labels = {label for labels in sample for label in labels}
    known_count = sum(bool(matcher.match(label).candidates) for label in distinct_labels)
    purity = (matched_labels / sum(map(len, sample)) * known_count / len(distinct_labels)) ** 0.5
    # Coincidental matches concentrate on a few categories; the taxonomy's real scheme spreads over many.
    spread = matched_labels / (math.hypot(*category_counts.values()) or 1)
    match_rate = matched_records / len(sample)
    return _SchemeScore(
        family,
        scheme,
        weighted_matches * purity * spread * len(records) / len(sample),
        match_rate,
        len(category_counts),
    )


def _select_best_schemes(scores: list[_SchemeScore], taxonomy_size: int) -> dict[str, str]:
    """Return family -> best scheme, the overall best first.

    Schemes with only coincidental matches are excluded, such as the country Turkey in a poultry taxonomy.
    """
    scores = sorted(scores, key=lambda score: (-score.value, score.scheme != score.family))
    strong_scores = [
        score
        for score in scores
        if score.match_rate >= MIN_COVERAGE
        or score.category_count >= max(MIN_COVERAGE * taxonomy_size, min(taxonomy_size, 2))
    ]
    weak_scores = [score for score in scores if score.scheme == score.family or score.category_count >= 3]
    if not (candidates := strong_scores or weak_scores):
        return {}
    best = candidates[0]
    selected = {best.family: best.scheme}
    for score in scores:
        if score.scheme == best.scheme or score.match_rate >= best.match_rate / 2:
            selected.setdefault(score.family, score.scheme)
    return selected


def _select_default_schemes(
    documents: Sequence[Document], label_sets: _LabelSets, allow_any_scheme: bool
) -> dict[str, str]:
    """Return family -> default scheme, most frequent first.

    If no default has labels, `allow_any_scheme` selects the most frequent scheme of all. Schemes that co-occur in
    records are mutually exclusive: a MARC record without LCSH defaults to its FAST headings or class numbers, but
    those are not selected together with LCSH.
    """
    keys_by_frequency = sorted(label_sets, key=lambda key: (-len(label_sets[key]), key))
    defaults = [family for family, scheme in keys_by_frequency if scheme == family]
    if not defaults:
        return dict(keys_by_frequency[:1] if allow_any_scheme else ())
    files: dict[str, set[str]] = defaultdict(set)
    for document in documents:
        files[document.default_scheme].add(document.source)

    def are_mutually_exclusive(first: str, second: str) -> bool:
        if UNNAMED_SCHEME in (first, second) and files[first].isdisjoint(files[second]):
            return False  # any format may have subjects of no named scheme
        # A label table overrides the records that it references, so it is compatible with their scheme.
        return (first, second) in label_sets or ((second, first) in label_sets and _is_standard_vocabulary(second))

    selected: dict[str, str] = {}
    for family in defaults:
        if not any(are_mutually_exclusive(other, family) for other in selected):
            selected[family] = family
    return selected


def _is_standard_vocabulary(scheme: str) -> bool:
    """Return whether `scheme` is a published vocabulary; only those have a canonical spelling."""
    return normalize_scheme_name(scheme.upper()) == normalize_scheme_name(scheme.lower())
