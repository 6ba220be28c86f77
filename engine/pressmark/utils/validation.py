"""Validates the arguments of public functions. A failure raises PressmarkError, which names the argument."""

import os
import reprlib
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any

from pressmark.errors import PressmarkError

type StrPath = str | os.PathLike[str]


def require_type(value: object, expected_type: type, name: str) -> None:
    if not isinstance(value, expected_type):
        raise make_type_error(name, f"of type {expected_type.__name__}", value)


def require_choice(value: object, choices: Collection[str], name: str) -> None:
    if not isinstance(value, str) or value not in choices:
        raise PressmarkError(f"{name}: {value!r} is not one of {', '.join(choices)}.")


def to_tuple[T](values: Iterable[T], item_type: type[T], name: str) -> tuple[T, ...]:
    """Return `values`, an iterable of `item_type`, as a tuple. A string is refused, not split into characters."""
    if isinstance(values, str | bytes | Mapping) or not isinstance(values, Iterable):
        raise make_type_error(name, f"a list or tuple of {item_type.__name__}", values)
    items = tuple(values)
    for item in items:
        if not isinstance(item, item_type):
            raise make_type_error(f"Each item of {name}", f"of type {item_type.__name__}", item)
    return items


def to_path(path: StrPath, name: str = "path") -> Path:
    if not isinstance(path, str | os.PathLike) or not (text := os.fspath(path)) or "\0" in text:
        raise make_type_error(name, "a path", path)
    return Path(path)


def to_paths(paths: Iterable[StrPath], name: str = "paths") -> list[Path]:
    if isinstance(paths, str | bytes) or not isinstance(paths, Iterable):
        raise make_type_error(name, "a list or tuple of paths", paths)
    return [to_path(path, f"Each item of {name}") for path in paths]


def convert_string_tuples(instance: Any, *field_names: str) -> None:
    """Convert the fields `field_names` of the frozen dataclass `instance` to tuples of str."""
    for name in field_names:
        object.__setattr__(instance, name, to_tuple(getattr(instance, name), str, f"{type(instance).__name__}.{name}"))


def make_type_error(name: str, expected: str, value: object) -> PressmarkError:
    return PressmarkError(f"{name} must be {expected}, not the {type(value).__name__} {reprlib.repr(value)}.")
