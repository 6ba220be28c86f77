"""Reads an EAD 2002 or EAD3 finding aid as one document for each component."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile

from pressmark.documents import Document
from pressmark.readers.formats.context import ReadContext
from pressmark.readers.parsers.element_text import Element, extract_text, get_attributes, get_local_name
from pressmark.readers.parsers.xml_stream import find_outermost
from pressmark.readers.profiles.omitted_elements import clear_omitted_elements
from pressmark.readers.profiles.path_matcher import compile_ranked_paths
from pressmark.readers.profiles.profile import load_builtin_profiles
from pressmark.utils.normalization import normalize_whitespace

type _Container = tuple[str, str]  # type and number, such as ("Box", "3")

_OUTER_CONTAINER_TYPES = ("Box", "Carton", "Case", "Map-case", "Oversize", "Reel")


def iter_components(context: ReadContext, record: Element, finding_aid: Document) -> Iterator[tuple[Document, Element]]:
    """Yield (document, element) for the components at every level of the finding aid in `record`, in document order.

    `record` is an `ead` element or its wrapper, and `finding_aid` is its document. A component's id is the id of
    `finding_aid` followed by its `id` attribute, or else by its outline number, such as 2.1.
    """
    profile = load_builtin_profiles()["ead-component"]
    mapper = context.get_mapper(profile)

    def iter_descendants(
        parent: Element, number_prefix: str, inherited: list[_Container]
    ) -> Iterator[tuple[Document, Element]]:
        for number, component in enumerate(find_outermost(parent, *profile.record), 1):
            context.source.report_progress()
            local_id = get_attributes(component).get("id", "").strip() or f"{number_prefix}{number}"
            containers = _resolve_containers(component, inherited, containers_by_id)
            document = mapper.map_record(
                component, finding_aid.source, finding_aid.position, f"{finding_aid.id}/{local_id}"
            )
            if shelfmark := ", ".join(" ".join(filter(None, container)) for container in containers):
                document = replace(document, details={**document.details, "shelfmark": shelfmark})
            # The title of a component is optional if it has a date. One without either has no description of its own.
            title = document.title or document.details.get("date", "")
            if title or document.labels or document.fields.keys() - {"notes"}:
                yield (
                    replace(document, title=title, timestamp=finding_aid.timestamp, container_id=finding_aid.id),
                    component,
                )
            yield from iter_descendants(component, f"{number_prefix}{number}.", containers)

    for root in [record] if get_local_name(record.tag) == "ead" else find_outermost(record, "ead")[:1]:
        containers_by_id: dict[str, list[_Container]] = {}
        yield from iter_descendants(clear_omitted_elements(root, profile.omit_if)[0], "", [])


def _resolve_containers(
    component: Element, inherited: list[_Container], containers_by_id: dict[str, list[_Container]]
) -> list[_Container]:
    """Return the containers of `component`, outermost first, and add those with an `id` to `containers_by_id`.

    A folder without a box is in the container that its `parent` attribute names, or else in the box of `inherited`,
    the containers of the enclosing component.
    """
    containers: list[_Container] = []
    for _, element in compile_ranked_paths(("did/container",)).find_matches(component):
        if isinstance(element, str) or not (number := normalize_whitespace(extract_text(element))):
            continue
        attributes = get_attributes(element)
        type_name = attributes.get("type") or attributes.get("localtype") or attributes.get("label", "")
        type_name = normalize_whitespace(type_name).capitalize()
        outer = containers_by_id.get(attributes.get("parent", ""))
        if not containers and outer:
            containers += outer
        elif not containers and type_name and not type_name.startswith(_OUTER_CONTAINER_TYPES):
            containers += takewhile(lambda container: container[0] != type_name, inherited)  # noqa: B023
        containers.append((type_name, number.removeprefix(f"{type_name} ")))
        if "id" in attributes:
            containers_by_id[attributes["id"]] = containers[:]
    return containers or inherited
