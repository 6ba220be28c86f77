"""Maps the fields of a class to the keys under which a file stores them."""

from collections.abc import Mapping
from typing import Any


class StoredFields[T]:
    """The stored keys of a class, which stay the same when the class or a field is renamed.

    `names` lists the fields that are stored under their own name, separated by spaces; `keys` maps every other
    stored field to its key.
    """

    def __init__(self, cls: type[T], names: str = "", /, **keys: str) -> None:
        self.cls = cls
        self.keys_by_field = {name: name for name in names.split()} | keys
        self._fields_by_key = {key: name for name, key in self.keys_by_field.items()}

    def encode(self, value: T) -> dict[str, Any]:
        """Return the field values of `value` by stored key."""
        return {key: getattr(value, name) for name, key in self.keys_by_field.items()}

    def decode(self, values: Mapping[str, Any]) -> T:
        """Return an instance from `values` by stored key. An absent key gives the field's default.

        Raises KeyError for an unknown key, and TypeError if a field without a default is absent.
        """
        return self.cls(**{self._fields_by_key[key]: value for key, value in values.items()})
