"""Converts a model or a score table to and from named NumPy arrays, without pickle."""

import json
from collections.abc import Mapping
from dataclasses import is_dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from pressmark.errors import PressmarkError
from pressmark.model.type_tags import STORED_TYPES
from pressmark.stored_keys import decode_category, encode_category
from pressmark.taxonomy import Taxonomy

type Arrays = dict[str, NDArray[Any]]

_TAGS_BY_CLASS = {stored_fields.cls: tag for tag, stored_fields in STORED_TYPES.items()}
_JSON_CHUNK_SIZE = 5000  # strings or categories per JSON chunk; bounds how long the json module holds the GIL


def serialize(value: object) -> Arrays:
    """Return `value` as named arrays. "outline" holds the object graph as JSON and refers to the others by name."""
    arrays: Arrays = {}
    objects: list[Any] = []
    index_by_id: dict[int, int] = {}  # shared objects are stored once

    def add_array(content: NDArray[Any]) -> str:
        arrays[name := str(len(arrays))] = content
        return name

    def add_json_chunks(items: Any) -> list[str]:
        return [
            add_array(_encode_json(items[start : start + _JSON_CHUNK_SIZE]))
            for start in range(0, len(items), _JSON_CHUNK_SIZE)
        ]

    def encode_object(item: Any) -> Any:
        if isinstance(item, np.ndarray):
            return {"array": add_array(item)}
        if isinstance(item, csr_array):
            return {
                "matrix": [encode_reference(part) for part in (item.data, item.indices, item.indptr)],
                "shape": item.shape,
            }
        if isinstance(item, Taxonomy):
            return {"taxonomy": add_json_chunks(list(map(encode_category, item)))}
        if is_dataclass(item):
            tag = _TAGS_BY_CLASS[type(item)]
            values = STORED_TYPES[tag].encode(item)
            return {"class": tag, "fields": {key: encode_reference(member) for key, member in values.items()}}
        if isinstance(item, Mapping):
            return {"mapping": {key: encode_reference(member) for key, member in item.items()}}
        return {"texts": add_json_chunks(item)}

    def encode_reference(item: Any) -> Any:
        if item is None or isinstance(item, str | int | float):
            return item
        if id(item) not in index_by_id:
            objects.append(encode_object(item))
            index_by_id[id(item)] = len(objects) - 1
        return [index_by_id[id(item)]]

    encode_reference(value)
    return arrays | {"outline": _encode_json(objects)}


def deserialize[Value](arrays: Mapping[str, NDArray[Any]], expected_type: type[Value]) -> Value:
    """Return the object that `serialize` stored in `arrays`.

    Raises PressmarkError if the data is corrupt, has an unknown type tag or is not an `expected_type`.
    """
    objects: list[Any] = []

    def resolve_reference(reference: Any) -> Any:
        return objects[reference[0]] if isinstance(reference, list) else reference

    def read_json_chunks(names: list[str]) -> list[Any]:
        return [_convert_lists_to_tuples(item) for name in names for item in json.loads(arrays[name].tobytes())]

    def decode_object(outline: dict[str, Any]) -> Any:
        if "array" in outline:
            return np.require(arrays[outline["array"]], requirements=["A", "W"])
        if "matrix" in outline:
            matrix = csr_array(tuple(map(resolve_reference, outline["matrix"])), shape=tuple(outline["shape"]))
            matrix.check_format()  # the numba kernels do not check bounds
            return matrix
        if "taxonomy" in outline:
            return Taxonomy(tuple(map(decode_category, read_json_chunks(outline["taxonomy"]))))
        if "class" in outline:
            values = {key: resolve_reference(reference) for key, reference in outline["fields"].items()}
            return STORED_TYPES[tuple(outline["class"])].decode(values)
        if "mapping" in outline:
            return {key: resolve_reference(reference) for key, reference in outline["mapping"].items()}
        return tuple(read_json_chunks(outline["texts"]))

    try:
        for outline in json.loads(arrays["outline"].tobytes()):
            objects.append(decode_object(outline))
        if isinstance(objects[-1], expected_type):
            return objects[-1]
        raise TypeError(f"expected {expected_type.__name__}, got {type(objects[-1]).__name__}")
    except (ValueError, TypeError, LookupError, AttributeError) as error:
        raise PressmarkError(f"The saved model cannot be read ({error}). Train again to replace it.") from error


def _encode_json(content: Any) -> NDArray[np.uint8]:
    return np.frombuffer(json.dumps(content).encode(), np.uint8)


def _convert_lists_to_tuples(item: Any) -> Any:
    return tuple(map(_convert_lists_to_tuples, item)) if isinstance(item, list) else item
