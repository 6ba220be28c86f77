"""Fast construction of frozen dataclasses, whose own `__init__` calls `object.__setattr__` for every field."""

from collections.abc import Callable
from dataclasses import MISSING, fields
from typing import Any, cast


def make_unchecked_constructor[**Parameters, Instance](
    cls: Callable[Parameters, Instance],
) -> Callable[Parameters, Instance]:
    """Return a constructor for the frozen dataclass `cls`, which must have slots, that skips `__post_init__`.

    It fills an instance of a mutable class with the same slots, and then changes that instance's class. Its source is
    generated from the field names, as `dataclass` does, because a loop over them would be slower than `cls` itself.
    """
    items = fields(cast(Any, cls))
    namespace: dict[str, Any] = {"_frozen": cls, "_missing": MISSING}
    namespace["_mutable"] = type("Mutable", (), {"__slots__": [item.name for item in items]})
    parameters, statements = [], ["_self = _mutable()"]
    for item in items:
        name, has_factory = item.name, item.default_factory is not MISSING
        namespace[f"_default_{name}"], namespace[f"_factory_{name}"] = item.default, item.default_factory
        parameters.append(f"{name}=_default_{name}" if has_factory or item.default is not MISSING else name)
        value = f"_factory_{name}() if {name} is _missing else {name}" if has_factory else name
        statements.append(f"_self.{name} = {value}")
    statements += ["_self.__class__ = _frozen", "return _self"]
    exec(f"def construct({', '.join(parameters)}): {'; '.join(statements)}", namespace)
    return cast(Callable[Parameters, Instance], namespace["construct"])
