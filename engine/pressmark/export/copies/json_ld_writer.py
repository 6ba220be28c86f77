"""Writes label updates into a JSON-LD file, keeping its context, nesting and key order."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from pressmark.export.copies.patch import Patch, UnwritableError, UpdatesByIndex, select_changes
from pressmark.export.copies.rdf_labels import DCAM, LabelStatement, build_statement, remove_labels
from pressmark.export.copies.rdf_writer import ResourceCollector
from pressmark.export.copies.source_file import SourceFile
from pressmark.export.records.updates import LabelUpdate
from pressmark.readers.formats.rdf import read_labels
from pressmark.readers.parsers.rdf_graph import RDF, Graph, GraphSyntaxError, Literal, Value, parse_json_values
from pressmark.readers.sources.encoding import decode_text

type _Node = dict[str, Any]

_ID_KEYS = ("@id", "id")


def patch_json_ld(file: SourceFile, updates: UpdatesByIndex) -> Patch:
    """Return `file` with `updates` applied. Raises UnwritableError if it is not valid JSON."""
    text, collector, patch = decode_text(file.content), ResourceCollector(), Patch(file.content)
    try:
        root = parse_json_values(text, json.JSONDecoder())
    except GraphSyntaxError as error:
        raise UnwritableError(f"it has a syntax error in line {error.line}") from error
    documents = list(file.read_documents(file.content, collector))
    nodes_by_text: dict[str, list[_Node]] = defaultdict(list)
    for node in _iterate_nodes(root):
        for value in dict.fromkeys(_get_text(item) for values in node.values() for item in _as_list(values)):
            nodes_by_text[value].append(node)
    for index, record_updates in updates.items():
        document, resource = documents[index], collector.resources[index]
        changes = [change for item in record_updates if (change := select_changes(document, item, item.encoding.name))]
        if changes and (resource_node := _find_node(collector.graph, resource, nodes_by_text)):
            _edit_node(resource_node, collector.graph, resource, changes)
            patch.applied[index] = changes
        elif changes:
            patch.add_problem(index, "its JSON object cannot be told from the others")
    if patch.applied:
        is_json_lines = isinstance(root, list) and text.lstrip().startswith("{")
        indent = None if is_json_lines or not (match := re.search(r"\n([ \t]+)\S", text)) else match[1]
        values = [json.dumps(item, ensure_ascii=False, indent=indent) for item in (root if is_json_lines else [root])]
        patch.content = ("\n".join(values) + "\n").encode(errors="backslashreplace")
    return patch


def _iterate_nodes(value: Any) -> Iterator[_Node]:
    stack = [value]
    while stack:
        if isinstance(item := stack.pop(), dict):
            yield item
            stack += (child for key, child in item.items() if key != "@context")
        elif isinstance(item, list):
            stack += item


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _get_text(value: Any) -> str:
    return str(value.get("@value", "") if isinstance(value, dict) else value)


def _get_local_name(key: str) -> str:
    return re.split("[/#:@]", key)[-1].lower()


def _find_node(graph: Graph, resource: str, nodes_by_text: dict[str, list[_Node]]) -> _Node | None:
    """Return the object with the id `resource`, or else the only one that has the most of its literals."""
    nodes = [node for node in nodes_by_text.get(resource, ()) if resource in map(node.get, _ID_KEYS) and len(node) > 1]
    if nodes:
        return max(nodes, key=len)
    texts = {value.text for values in graph[resource].values() for value in values if isinstance(value, Literal)}
    candidates = min(filter(None, map(nodes_by_text.get, texts)), key=len, default=[])
    scores = [
        len(texts & {_get_text(item) for items in node.values() for item in _as_list(items)}) for node in candidates
    ]
    return candidates[scores.index(max(scores))] if scores and scores.count(max(scores)) == 1 else None


def _edit_node(node: _Node, graph: Graph, resource: str, updates: list[LabelUpdate]) -> None:
    predicates = {
        _get_local_name(predicate): predicate
        for predicate in graph[resource]
        if read_labels({}, predicate, [Literal("x", "")])
    }
    for key in list(node):
        if predicate := predicates.get(_get_local_name(key)):
            old_items = _as_list(node[key])
            items = [_remove_labels(item, graph, resource, predicate, updates) for item in old_items]
            if items != old_items:
                remainder = [item for item in items if item is not None]
                node[key] = remainder if isinstance(node[key], list) or not remainder else remainder[0]
    for update in updates:
        for label in update.added:
            statement = build_statement(graph, resource, update.encoding, label)
            key = _select_key(node, graph[resource], statement.predicate)
            node[key] = [*_as_list(node.get(key, [])), _build_value(statement)]


def _remove_labels(item: Any, graph: Graph, resource: str, predicate: str, updates: list[LabelUpdate]) -> Any:
    """Return the JSON value `item` of `predicate` without the labels that `updates` remove; None if none is left."""
    values = graph[resource][predicate]
    if not isinstance(item, dict) or "@value" in item:
        text = _get_text(item)
        value: Value = text if text in values else Literal(text, "")
    elif identifier := next((item[key] for key in _ID_KEYS if item.get(key) in values), None):
        value = identifier
    else:  # a blank node is recognized by its literals and links
        contents = {
            entry.get("@id") or _get_text(entry) if isinstance(entry, dict) else str(entry)
            for entries in item.values()
            for entry in _as_list(entries)
        }
        value = max(values, key=lambda candidate: _score_node(graph, candidate, contents))
    remainder = remove_labels(graph, predicate, value, updates)
    if isinstance(remainder, Literal) and remainder != value:
        return item | {"@value": remainder.text} if isinstance(item, dict) else remainder.text
    return None if remainder is None else item


def _score_node(graph: Graph, value: Value, contents: set[str]) -> tuple[int, int]:
    objects = graph.get(value, {}).values() if isinstance(value, str) else ()
    texts = {item.text if isinstance(item, Literal) else item for items in objects for item in items}
    return len(texts & contents), -len(texts - contents)


def _select_key(node: _Node, predicates: dict[str, list[Value]], predicate: str) -> str:
    """Return the key for `predicate` in `node`: its present key, or one formed like that of a similar predicate."""
    name = re.split("[/#]", predicate)[-1]
    namespace = predicate.removesuffix(name)
    similar_names = {other.removeprefix(namespace) for other in predicates if other.startswith(namespace)}
    if predicate in predicates and (key := next((key for key in node if _get_local_name(key) == name.lower()), "")):
        return key
    for key in node:
        prefix, colon, local_name = key.rpartition(":")
        if local_name in similar_names and (colon or "schema.org" in namespace):
            return prefix + colon + name
    return predicate


def _build_value(statement: LabelStatement) -> Any:
    if statement.uri:
        return {"@id": statement.uri}
    if not statement.is_node:
        return statement.text
    membership = {DCAM + "memberOf": {"@id": statement.scheme_uri}} if statement.scheme_uri else {}
    return membership | {RDF + "value": statement.text}
