"""The schemes of a project, such as subject headings and a classification.

Each has its own taxonomy, labels, review, settings, model and audit; the documents are shared. A `Project` object
stands for one scheme, so every other function of this package works on the scheme of the project that it is given.
`project.schemes` lists them all.
"""

from collections.abc import Callable, Collection, Sequence, Set
from dataclasses import replace

from pressmark.documents import Document
from pressmark.errors import PressmarkError
from pressmark.known_schemes import KNOWN_SCHEMES
from pressmark.label_matching.added_schemes import resolve_added_name, split_scheme_name
from pressmark.label_matching.schemes import SCHEME_SEPARATOR, resolve_scheme_names
from pressmark.progress import NO_PROGRESS, Progress
from pressmark.project import revising
from pressmark.project.project import Change, Project
from pressmark.project.staging import StagedProject
from pressmark.project.state.transaction import Transaction
from pressmark.project.types.config import NO_SCHEME


def describe_scheme(name: str) -> str:
    """Return the full name and MARC tag of the scheme `name` if it is a known one, and else `name`."""
    known_scheme = KNOWN_SCHEMES.get(name)
    return f"{known_scheme.title} (MARC {known_scheme.marc_tag})" if known_scheme else name


def qualify_title(project: Project, title: str) -> str:
    """Return `title`, followed by the name of the scheme of `project` if there are several schemes."""
    return f"{title} ({project.scheme_name})" if len(project.snapshots) > 1 else title


def find_scheme(project: Project, name: str, record_schemes: Collection[str] = ()) -> Project | None:
    """Return the scheme of `project` that `name` refers to, or None; see `resolve_scheme_names` for the spellings.

    A `name` that refers to another of `record_schemes`, or to a known scheme, is not taken for part of a longer name.
    """
    schemes_by_name = {
        scheme_name: scheme for scheme in reversed(project.schemes) for scheme_name in scheme.snapshot.config.own_names
    }
    names = sorted({*schemes_by_name, *record_schemes} - {"", NO_SCHEME})
    # A pooled name contains the names of its parts, which would make each substring of those ambiguous.
    pooled_names = [pooled_name for pooled_name in names if SCHEME_SEPARATOR in pooled_name]
    names = [single_name for single_name in names if single_name not in pooled_names]
    resolved = resolve_scheme_names(name, names, [*pooled_names, *KNOWN_SCHEMES]) if name.strip() else {}
    matches = [schemes_by_name.get(full_names[0]) if full_names else None for full_names in resolved.values()]
    return matches[0] if matches and all(match is matches[0] for match in matches) else None


def get_scheme(project: Project, name: str) -> Project:
    """Return the scheme of `project` that `name` refers to. Raises PressmarkError if there is none."""
    if scheme := find_scheme(project, name):
        return scheme
    names = "; ".join(scheme.scheme_name for scheme in project.schemes)
    raise PressmarkError(f"The project has no scheme {name!r}. It has: {names}.")


def add_scheme(project: Project, name: str, progress: Progress = NO_PROGRESS, *, is_local: bool = False) -> Project:
    """Add a scheme with the records' labels in the scheme `name`, as one undo step, and return it.

    It starts with the settings of `project`, and with a taxonomy derived from those labels until one is loaded.
    Raises PressmarkError if the project has that scheme, or if `name` is neither a known scheme nor one of the records,
    unless it `is_local`.
    """
    staged = StagedProject(project)
    scheme_key = stage_scheme(staged, name, progress, (), is_local).scheme_key
    staged.commit_actions("Add scheme")
    return project.select_scheme(scheme_key)


def stage_scheme(
    project: StagedProject, name: str, progress: Progress, incoming_documents: Sequence[Document], is_local: bool
) -> Project:
    """Do the work of `add_scheme` without committing it. `name` may also be a scheme of `incoming_documents`."""
    # The records are counted too, because a format-1 project has not stored their schemes.
    available_names = list_record_schemes(project, incoming_documents).union(revising.count_schemes(project))
    name = resolve_added_name(name, available_names, is_local)
    if any(scheme.snapshot.config.has_name(part) for scheme in project.schemes for part in split_scheme_name(name)):
        raise PressmarkError(f"The project has the scheme {name!r} already.")
    scheme, template = project.select_scheme(project.store.allocate_scheme()), project.snapshot.config

    def activate_scheme(transaction: Transaction) -> None:
        transaction.config = replace(
            transaction.config,
            is_active=True,
            name=name,
            scheme=name,
            settings=replace(template.settings, depth=0),
            label_language=template.label_language,
        )

    scheme.run_transaction("Add scheme", activate_scheme)
    stage_record_scheme(scheme, name, available_names, progress, incoming_documents)
    return scheme


def stage_record_scheme(
    scheme: Project, name: str, available_names: Set[str], progress: Progress, incoming_documents: Sequence[Document]
) -> None:
    """Make the staged `scheme` read the record scheme `name`, even if it is not among `available_names` yet."""

    def set_name(transaction: Transaction) -> None:
        transaction.config = replace(transaction.config, scheme=name)

    scheme.run_transaction("Choose label scheme", set_name)
    if name in available_names or set(name.split(SCHEME_SEPARATOR)) <= available_names:
        revising.set_scheme(scheme, name, progress, incoming_documents)
    _update_reserved_schemes(scheme)
    for other in scheme.schemes:
        config = other.snapshot.config
        if not config.scheme and config.scheme_names & set(config.reserved_schemes):
            revising.set_scheme(other, "", progress)  # selects again, without the reserved schemes


def list_record_schemes(project: Project, incoming_documents: Sequence[Document] = ()) -> set[str]:
    """Return the schemes in which the records of `project` or `incoming_documents` have had labels."""
    names = {name for snapshot in project.snapshots.values() for name in snapshot.config.record_schemes}
    return names.union(name for document in incoming_documents for name in document.labels)


def remove_scheme(project: Project) -> Change | None:
    """Remove the scheme of `project` with its taxonomy, labels and model, as one undo step.

    Raises PressmarkError if it is the only one.
    """

    def apply_changes(transaction: Transaction) -> None:
        if len(project.schemes) == 1:
            raise PressmarkError("A project needs at least one scheme.")
        transaction.config = replace(transaction.config, is_active=False)

    staged = StagedProject(project)
    staged.run_transaction("Remove scheme", apply_changes)
    _update_reserved_schemes(staged.schemes[0])
    return staged.commit_actions("Remove scheme")


def run_in_all_schemes(project: Project, name: str, action: Callable[[Project], object]) -> Change | None:
    """Call `action` with each scheme, and commit all that it does as the undo step `name`; None if nothing changes."""
    if len(project.schemes) == 1:
        result = action(project)
        return result if isinstance(result, Change) else None
    staged = StagedProject(project)
    for scheme in staged.schemes:
        action(scheme)
    return staged.commit_actions(name)


def _update_reserved_schemes(project: Project) -> None:
    """Tell each scheme which record schemes the others read. The first one takes the labels that name no scheme."""

    def apply_changes(transaction: Transaction) -> None:
        config, own_key = transaction.config, transaction.snapshot.scheme_key
        other_configs = [snapshot.config for key, snapshot in project.snapshots.items() if key != own_key]
        names = {name for other in other_configs for name in other.own_names} - config.own_names - {""}
        is_first = own_key == min(project.snapshots) and config.name == config.active_scheme
        transaction.config = replace(
            config, reserved_schemes=tuple(sorted(names)), name="" if is_first else config.name
        )

    project.run_transaction("Change schemes", apply_changes, in_all_schemes=True)
