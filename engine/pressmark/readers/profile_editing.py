"""Profile editing for the import dialog, which assigns one role to each path."""

from collections.abc import Iterable
from dataclasses import replace

from pressmark.documents import TEXT_FIELDS
from pressmark.readers.field_summary import MarkupSummary
from pressmark.readers.profiles.inference import make_profile
from pressmark.readers.profiles.profile import ROLES, Profile, load_builtin_profiles


def make_initial_profile(summary: MarkupSummary) -> Profile:
    """Return the built-in profile for the records of `summary`, or else a profile with the inferred roles."""
    name = f"<{summary.record}>"
    for profile in load_builtin_profiles().values():
        if profile.name == summary.format and summary.record in get_record_names(profile) and not profile.wraps:
            return replace(profile, name=name)
    return make_profile(name, summary.record, summary.roles)


def get_record_names(profile: Profile) -> list[str]:
    """Return the lower-case local names of the profile's record element, as MarkupSummary has them."""
    return [name.rpartition(":")[2].lower() for name in profile.record]


def get_path_roles(profile: Profile, paths: Iterable[str] = ()) -> dict[str, str]:
    """Return the role ("" for none) of each of `paths` and of each path in `profile`.

    A path without a rule inherits the role of the text element that contains it.
    """
    explicit_roles = {rule.path.lower(): (rule.path, role) for role in ROLES for rule in getattr(profile, role)}
    path_roles = [explicit_roles.get(path.lower()) or (path, _get_inherited_role(profile, path)) for path in paths]
    return dict([*path_roles, *explicit_roles.values()])


def assign_role(profile: Profile, path: str, role: str) -> Profile:
    """Return `profile` with `role` ("" for none) assigned to `path`; the rules for other paths are unchanged."""
    added = make_profile(profile.name, profile.record[0], {path: role})
    rules = {
        role_name: (
            *(rule for rule in getattr(profile, role_name) if rule.path.lower() != path.lower()),
            *getattr(added, role_name),
        )
        for role_name in ROLES
    }
    omitted = tuple(name for name in profile.omit if name.lower() != _get_last_step(path))
    changed = replace(profile, omit=omitted, **rules)  # type: ignore[arg-type]
    if not role and _get_inherited_role(changed, path):
        changed = replace(changed, omit=(*omitted, _get_last_step(path)))
    removed_schemes = {rule.scheme for rule in profile.labels} - {rule.scheme for rule in changed.labels}
    preferred = tuple(scheme for scheme in profile.default_scheme if scheme not in removed_schemes)
    return replace(changed, default_scheme=preferred or ("*",))


def _get_inherited_role(profile: Profile, path: str) -> str:
    """Return the role of the text element that contains `path`; "" if there is none or `profile.omit` excludes it."""
    if "@" in path or _get_last_step(path) in map(str.lower, profile.omit):
        return ""
    texts = ((role, rule.path.lower()) for role in TEXT_FIELDS for rule in getattr(profile, role))
    return next((role for role, outer in texts if outer == "." or path.lower().startswith(f"{outer}/")), "")


def _get_last_step(path: str) -> str:
    return path.rpartition("/")[2].lower()
