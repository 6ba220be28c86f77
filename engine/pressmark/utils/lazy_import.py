"""Deferred imports for registries, so that an entry's module and libraries load only when the entry is used."""

from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from typing import Any


@dataclass(frozen=True)
class LazyFunction:
    """A proxy that imports a function on its first call. `reference` is "module:function", relative to `package`."""

    package: str
    reference: str

    @cached_property
    def target(self) -> Any:
        """The imported function. Raises ImportError or AttributeError if `reference` is wrong."""
        module_name, _, function_name = self.reference.partition(":")
        return getattr(import_module(f"{self.package}.{module_name}"), function_name)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.target(*args, **kwargs)
