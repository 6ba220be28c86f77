"""Lists the label schemes that records have, and turns the user's choice among them into an import request."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from pressmark.known_schemes import KNOWN_SCHEMES
from pressmark.label_matching.added_schemes import SchemeRequest
from pressmark.label_matching.matcher import LabelMatcher
from pressmark.label_matching.schemes import SCHEME_SEPARATOR, select_schemes
from pressmark.progress import NO_PROGRESS, Progress
from pressmark.project import revising
from pressmark.project.importing import ImportPlan, ImportRequest
from pressmark.project.project import Project
from pressmark.project.schemes import list_record_schemes
from pressmark.project.types.config import NO_SCHEME


@dataclass(frozen=True)
class SchemeOffer:
    """The records' label schemes, as seen from one scheme of a project."""

    record_counts: Mapping[str, int]  # by name, most frequent first
    selected_names: tuple[str, ...]  # those that this scheme uses or would use; (NO_SCHEME,) if it ignores all
    reserved_names: frozenset[str] = frozenset()  # those that the project's other schemes use
    is_pooled: bool = False


def build_offer(project: Project, progress: Progress = NO_PROGRESS) -> SchemeOffer:
    """Return the schemes of the project's records."""
    record_counts, active_scheme = revising.count_schemes(project, progress), revising.get_active_scheme(project)
    names = (active_scheme,) if active_scheme in record_counts else tuple(active_scheme.split(SCHEME_SEPARATOR))
    other_schemes = [scheme for scheme in project.schemes if scheme.scheme_key != project.scheme_key]
    return SchemeOffer(record_counts, names, _get_used_names(other_schemes), is_pooled=len(names) > 1)


def build_import_offer(project: Project, plan: ImportPlan, progress: Progress = NO_PROGRESS) -> SchemeOffer | None:
    """Return the schemes of the records in `plan` if the user should choose before it is applied, or else None.

    That is the case if the project has no labelled records yet, and these have several of the known schemes.
    """
    config, request = project.snapshot.config, plan.request
    if not plan.read_result or request.added_schemes or config.active_scheme or len(project.schemes) > 1:
        return None
    documents = plan.read_result.documents
    counts = Counter(name for document in documents for name, labels in document.labels.items() if labels)
    if len(counts.keys() & KNOWN_SCHEMES.keys()) < 2 or request.scheme == NO_SCHEME:
        return None
    taxonomy = plan.revision.taxonomy if plan.revision else project.taxonomy
    matcher = LabelMatcher(taxonomy) if plan.revision or config.taxonomy_source is not None else None
    selected = select_schemes(documents, matcher, request.scheme or "", progress)
    # Automatic selection can add a rare scheme for the records that have no other; that must not become a scheme.
    main_name = max((name for names in selected.values() for name in names), key=counts.__getitem__)
    return SchemeOffer(dict(counts.most_common()), (main_name,))


def list_unused_names(project: Project) -> list[str]:
    """Return the schemes that the records have had and that no scheme of `project` uses."""
    return sorted(list_record_schemes(project) - _get_used_names(project.schemes))


def list_addable_names(project: Project) -> list[str]:
    """Return the unused schemes of the records, followed by the other known schemes that `project` lacks."""
    used_names = _get_used_names(project.schemes)
    return [name for name in dict.fromkeys([*list_unused_names(project), *KNOWN_SCHEMES]) if name not in used_names]


def build_request(offer: SchemeOffer, names: Sequence[str], is_pooled: bool) -> ImportRequest:
    """Return the request that makes each of `names` a scheme or, if `is_pooled`, pools them in the current one.

    The current scheme keeps its labels if they are among `names`, because its taxonomy and decisions belong to them.
    Empty `names` mean automatic selection.
    """
    if is_pooled or not names:
        return ImportRequest(scheme=SCHEME_SEPARATOR.join(names))
    main_name = next((name for name in names if name in offer.selected_names), names[0])
    return ImportRequest(scheme=main_name, added_schemes=[SchemeRequest(name) for name in names if name != main_name])


def apply_choice(plan: ImportPlan, choice: ImportRequest) -> ImportPlan:
    """Return `plan` with the schemes of `choice`, a result of `build_request`, without reading the files again."""
    request = replace(plan.request, scheme=choice.scheme or None, added_schemes=choice.added_schemes)
    return replace(plan, request=request, scheme_revisions=[None] * len(choice.added_schemes))


def _get_used_names(schemes: Sequence[Project]) -> frozenset[str]:
    return frozenset(name for scheme in schemes for name in scheme.snapshot.config.scheme_names)
