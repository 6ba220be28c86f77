"""Generators of taxonomy files of any size and shape, and of labelled documents to match against them."""

import json
from functools import cache, partial

import pymarc
from tests.benchmarks.document_generators import make_words
from tests.support import sample_files

from pressmark import Category, Document, Taxonomy

_SKOS = "http://www.w3.org/2004/02/skos/core#"
_PREFIXES = f"""@prefix : <http://example.org/> . @prefix skos: <{_SKOS}> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix xl: <http://www.w3.org/2008/05/skos-xl#> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
"""
_CHAIN_DEPTH = 90


@cache
def make_name(index):
    return f"{make_words(2, index).capitalize()} {index}"


def get_tree_parents(index):
    """Return the parents of node `index` in a tree with branching factor 8."""
    return [index // 8 - 1] if index >= 8 else []


def _get_chain_parents(index):
    return [index - 1] if index % _CHAIN_DEPTH else []


def _get_star_parents(index):
    return [0] if index else []


def _get_four_parents(index):
    return sorted({index // step - 1 for step in (5, 7, 8, 11) if index >= 11})


def get_path(index, get_parents=get_tree_parents):
    return [*(get_path(get_parents(index)[0], get_parents) if get_parents(index) else []), index]


def _list_paths_in_preorder(count, get_parents=get_tree_parents):
    """Return the paths of all `count` nodes in outline order."""
    return sorted(get_path(index, get_parents) for index in range(count))


def _make_tree_number(index):
    root, *descendants = get_path(index)
    return ".".join([f"C{root:02}", *(f"{step % 8:03}" for step in descendants)])


def _join_lines(make_line, count, header="", footer=""):
    return header + "".join(f"{make_line(index)}\n" for index in range(count)) + footer


def _repeat_template(template, indices):
    return "".join(template.format(index, make_name(index)) for index in indices)


def make_csv(count, get_parents=get_tree_parents):
    def make_row(index):
        name, parents = make_name(index), "|".join(f"c{parent}" for parent in get_parents(index))
        return f"c{index},{name},{parents},Other {name}"

    return _join_lines(make_row, count, "id,label,parent,synonyms\n")


def _make_turtle(count, get_parents=get_tree_parents, predicate="broader"):
    def make_concept(index):
        name, links = make_name(index), _repeat_template(f" ; skos:{predicate} :c{{}}", get_parents(index))
        labels = f'skos:prefLabel "{name}"@en, "Der {name}"@de ; skos:altLabel "Other {name}"@en'
        return f":c{index} a skos:Concept ; {labels}{links} ."

    return _join_lines(make_concept, count, _PREFIXES)


def _make_skos_xl_concept(index):
    label = f':l{index} a xl:Label ; xl:literalForm "{make_name(index)}"@en .'
    links = _repeat_template(" ; skos:broader :c{}", get_tree_parents(index))
    return f":c{index} a skos:Concept ; xl:prefLabel :l{index}{links} . {label}"


def _make_owl_class(index):
    links = _repeat_template(" ; rdfs:subClassOf :c{}", get_tree_parents(index))
    return f':c{index} a owl:Class ; rdfs:label "{make_name(index)}"{links} .'


def _make_rcv1_line(index):
    parent = _repeat_template("C{}", get_tree_parents(index)) or "Root"
    return f"parent: {parent} child: C{index} child-description: {make_name(index)}"


def _make_triples(graph, index):
    statements = [
        f'prefLabel> "{make_name(index)}"@en',
        *(f"broader> <urn:c{parent}>" for parent in get_tree_parents(index)),
    ]
    return "\n".join(f"<urn:c{index}> <{_SKOS}{statement} {graph}." for statement in statements)


def _make_rdf_xml(count, first_node=""):
    def make_concept(index):
        links = _repeat_template('<broader rdf:resource="urn:c{}"/>', get_tree_parents(index))
        label = f'<prefLabel xml:lang="en">{make_name(index)}</prefLabel>'
        return f'<Concept rdf:about="urn:c{index}">{label}{links}</Concept>'

    return _join_lines(make_concept, count, f'<rdf:RDF {sample_files.RDF} xmlns="{_SKOS}">{first_node}', "</rdf:RDF>")


def _make_jskos_concept(index):
    broader = [{"uri": f"urn:c{parent}"} for parent in get_tree_parents(index)]
    return json.dumps({"uri": f"urn:c{index}", "prefLabel": {"en": make_name(index)}, "broader": broader})


def _make_json_ld(count):
    concepts = [
        {
            "@id": f"urn:c{index}",
            "@type": "Concept",
            "prefLabel": make_name(index),
            "broader": [f"urn:c{parent}" for parent in get_tree_parents(index)],
        }
        for index in range(count)
    ]
    return json.dumps({"@context": {"@vocab": _SKOS, "broader": {"@type": "@id"}}, "@graph": concepts})


def _make_mesh_descriptor(index):
    terms = _repeat_template("<Term><String>Other {1}</String></Term>", range(index, index + 3))
    return (
        f"<DescriptorRecord><DescriptorUI>D{index}</DescriptorUI><DescriptorName><String>{make_name(index)}</String>"
        f"</DescriptorName><TreeNumberList><TreeNumber>{_make_tree_number(index)}</TreeNumber></TreeNumberList>"
        f"<ConceptList><Concept><TermList>{terms}</TermList></Concept></ConceptList></DescriptorRecord>"
    )


def _make_marc_record(record_type, index):
    if record_type == "w":
        fields = [("153", "  ", f"$a{index}{_repeat_template('$e{}', get_tree_parents(index))}$j{make_name(index)}")]
    else:
        fields = [("150", "  ", f"$a{make_name(index)}"), ("450", "  ", f"$aOther {make_name(index)}")]
        fields += [("550", "  ", f"$wg$a{make_name(parent)}") for parent in get_tree_parents(index)]
    record = sample_files.make_marc_record(*fields, record_id=f"c{index}")
    record.leader = pymarc.Leader(f"00000n{record_type}  a2200000n  4500")
    return record


def _make_odp_topic(index):
    path = "/".join(make_name(step).replace(" ", "_") for step in get_path(index))
    return f'<Topic r:id="Top/{path}"><catid>{index}</catid></Topic>'


def _format_path(index, get_parents=get_tree_parents, separator=" > "):
    return separator.join(map(make_name, get_path(index, get_parents)))


def _make_outline(count, get_parents=get_tree_parents):
    return "".join(f"{' ' * len(path)}{make_name(path[-1])}\n" for path in _list_paths_in_preorder(count, get_parents))


def _make_concept_with_synonyms(count):
    """Return Turtle for one concept with `count` synonyms in each of two languages."""
    names = _repeat_template('; skos:altLabel "{1}"@en, "Der {1}"@de ', range(count))
    return f'{_PREFIXES}:c a skos:Concept ; skos:prefLabel "Nets"@en {names}.'


FORMAT_GENERATORS = {
    "csv": make_csv,
    "csv, parents by label": partial(
        _join_lines,
        lambda index: f"{make_name(index)},{_repeat_template('{1}', get_tree_parents(index))}",
        header="label,parent\n",
    ),
    "csv, levels": lambda count: (
        "label,level\n" + "".join(f"{make_name(path[-1])},{len(path)}\n" for path in _list_paths_in_preorder(count))
    ),
    "csv, paths": partial(_join_lines, lambda index: f"c{index},{_format_path(index)}", header="id,path\n"),
    "csv, a column a level": partial(
        _join_lines,
        partial(_format_path, separator=","),
        header=",".join(f"level {index}" for index in range(1, 8)) + "\n",
    ),
    "xlsx": lambda count: sample_files.make_workbook(*(line.split(",") for line in make_csv(count).splitlines())),
    "Annif's TSV": partial(_join_lines, lambda index: f"<http://example.org/{index}>\t{make_name(index)}"),
    "list": partial(_join_lines, make_name),
    "outline": _make_outline,
    "numbered outline": partial(
        _join_lines, lambda index: f"{'.'.join(str(step % 8 + 1) for step in get_path(index))} {make_name(index)}"
    ),
    "list of paths": partial(_join_lines, _format_path),
    "printed thesaurus": partial(
        _join_lines,
        lambda index: (
            f"{make_name(index)}\n UF Other {make_name(index)}" + _repeat_template("\n BT {1}", get_tree_parents(index))
        ),
    ),
    "SKOS, Turtle": _make_turtle,
    "SKOS-XL": partial(_join_lines, _make_skos_xl_concept, header=_PREFIXES),
    "SKOS, N-Triples": partial(_join_lines, partial(_make_triples, "")),
    "SKOS, N-Quads": partial(_join_lines, partial(_make_triples, "<urn:g> ")),
    "SKOS, RDF/XML": _make_rdf_xml,
    "SKOS, JSON-LD": _make_json_ld,
    "JSKOS": partial(_join_lines, _make_jskos_concept),
    "OWL": partial(_join_lines, _make_owl_class, header=_PREFIXES),
    "MeSH, XML": partial(
        _join_lines, _make_mesh_descriptor, header="<DescriptorRecordSet>", footer="</DescriptorRecordSet>"
    ),
    "MeSH, ASCII": partial(
        _join_lines,
        lambda index: f"*NEWRECORD\nMH = {make_name(index)}\nMN = {_make_tree_number(index)}\nUI = D{index}\n",
    ),
    "MeSH, trees": partial(_join_lines, lambda index: f"{make_name(index)};{_make_tree_number(index)}"),
    "MARC authority": lambda count: b"".join(_make_marc_record("z", index).as_marc() for index in range(count)),
    "MARC authority, XML": partial(
        _join_lines,
        lambda index: pymarc.record_to_xml(_make_marc_record("z", index)).decode(),
        header="<collection>",
        footer="</collection>",
    ),
    "MARC classification": lambda count: b"".join(_make_marc_record("w", index).as_marc() for index in range(count)),
    "Open Directory": partial(
        _join_lines, _make_odp_topic, header='<RDF xmlns:r="http://www.w3.org/TR/RDF/">', footer="</RDF>"
    ),
    "RCV1": partial(_join_lines, _make_rcv1_line),
}
SHAPE_GENERATORS = {
    "deep, csv": partial(make_csv, get_parents=_get_chain_parents),
    "deep, outline": partial(_make_outline, get_parents=_get_chain_parents),
    "deep, transitive links": lambda count: _make_turtle(
        count, lambda index: range(index - index % 15, index), "broaderTransitive"
    ),
    "wide, csv": partial(make_csv, get_parents=_get_star_parents),
    "wide, a narrower cell": lambda count: _join_lines(
        lambda index: f"c{index},{make_name(index)},",
        count,
        f"id,label,narrower\ntop,Top,{_repeat_template('c{}|', range(count))}\n",
    ),
    "four parents, csv": partial(make_csv, get_parents=_get_four_parents),
    "four parents, SKOS": partial(_make_turtle, get_parents=_get_four_parents),
    "one under all, a row each": partial(
        _join_lines, lambda index: f"c{index},{make_name(index)},\nall,General,c{index}", header="id,label,parent\n"
    ),
    "one under all, narrower": partial(
        _join_lines, lambda index: f"c{index},{make_name(index)},all", header="id,label,narrower\nall,General,\n"
    ),
    "one term under all, levels": partial(
        _join_lines, lambda index: f"{make_name(index)},History", header="level 1,level 2\n"
    ),
    "RDF/XML, the scheme first": partial(
        _make_rdf_xml, first_node=f'<ConceptScheme rdf:about="urn:s"><note>{make_words(3000, 0)}</note></ConceptScheme>'
    ),
    "cycles throughout": partial(make_csv, get_parents=lambda index: [index ^ 1]),
    "undefined parents": partial(make_csv, get_parents=lambda index: [-index - 1]),
    "synonyms of one": _make_concept_with_synonyms,
}


def make_directory_tree(count):
    return {f"{_format_path(index, separator='/')}/a.txt": "" for index in range(count)}


def _make_documents(labels):
    return [
        Document(str(index), "A history", labels=document_labels, default_scheme="subject")
        for index, document_labels in enumerate(labels)
    ]


def _make_labelled_documents(make_label, count, labels_per_document=3):
    return _make_documents(
        {"subject": tuple(make_label((index * 7 + offset) % count) for offset in range(labels_per_document))}
        for index in range(count)
    )


def _make_tree_taxonomy(count):
    return Taxonomy(
        tuple(
            Category(f"c{index}", make_name(index), tuple(f"c{parent}" for parent in get_tree_parents(index)))
            for index in range(count)
        )
    )


def _make_subdivided_taxonomy(count):
    """Return `count` headings, each with a subdivision labelled "History"."""
    pairs = (
        (Category(f"c{index}", make_name(index)), Category(f"h{index}", "History", (f"c{index}",)))
        for index in range(count)
    )
    return Taxonomy(tuple(category for pair in pairs for category in pair))


def _make_range_taxonomy(count):
    spans = (f"HJ{index / 10:g}-{index / 10 + 0.1 * (1 + index % 3):.1f}" for index in range(10, count + 10))
    return Taxonomy(tuple(Category(span, make_name(index), notation=span) for index, span in enumerate(spans)))


def _make_decimal_taxonomy(count):
    return Taxonomy(
        tuple(
            Category(f"{index % 1000:03}" + f".{index // 1000}" * (index > 999), make_name(index))
            for index in range(count)
        )
    )


def _make_label_generator(make_label, make_taxonomy=_make_tree_taxonomy):
    return lambda count: (_make_labelled_documents(make_label, count), make_taxonomy and make_taxonomy(count))


# Each generator returns `count` documents and a taxonomy of about `count` categories.
LABEL_GENERATORS = {
    "by id": _make_label_generator("c{}".format),
    "by label": _make_label_generator(lambda index: make_name(index).upper()),
    "all lacking": _make_label_generator(lambda index: f"No {make_name(index)}"),
    "by path": _make_label_generator(lambda index: f"{_format_path(index)} > More"),
    "a subdivision of all": _make_label_generator(
        lambda index: f"{make_name(index)}--History--Sources", _make_subdivided_taxonomy
    ),
    "ambiguous": _make_label_generator(
        lambda index: f"No {make_name(index)} > History" if index else "History", _make_subdivided_taxonomy
    ),
    "Dewey numbers": _make_label_generator(lambda index: f"{index % 1000:03}/.{index} S65", _make_decimal_taxonomy),
    "call numbers in ranges": _make_label_generator(
        lambda index: f"HJ{index / 10 + 1:g} .A{index}", _make_range_taxonomy
    ),
    "without a taxonomy": _make_label_generator(_format_path, None),
    "all on one record": lambda count: (
        _make_documents([{"subject": tuple(map(make_name, range(count)))}]),
        _make_tree_taxonomy(count),
    ),
    "many schemes": lambda count: (
        _make_documents(
            {"subject": (make_name(index),), f"scheme {index // 10}": (f"No {make_name(index)}",)}
            for index in range(count)
        ),
        _make_tree_taxonomy(count),
    ),
}
