from dataclasses import replace

import numpy as np
import pytest
from tests.support.synthetic_data import ENGLISH, compute_top1_accuracy, get_documents, make_examples, make_taxonomy

from pressmark import Document, read_documents, train
from pressmark.known_schemes import get_class_lineage
from pressmark.label_matching.label_evidence import count_labelled, select_evidence_schemes
from pressmark.training.evidence_dropout import apply_evidence_dropout


def add_evidence(examples, kind, template):
    """Give each example a value of `kind` that reveals its first category."""
    return [
        replace(
            example, document=replace(example.document, evidence={kind: (template.format(example.categories[0][1:]),)})
        )
        for example in examples
    ]


def make_vague_examples(count, seed):
    """Examples of which every second has no subject word."""
    examples = make_examples(count, seed=seed, second_label_probability=0)
    return [
        replace(example, document=Document(f"d{index}", f"Report {index}")) if index % 2 else example
        for index, example in enumerate(examples)
    ]


@pytest.mark.parametrize(
    ("kind", "template", "expected"),
    [("author", "Varga, Imre {}", "author: Varga, Imre 3"), ("LCC", "QC66{} .B3", "LCC: QC663")],
)
def test_evidence_improves_suggestions_and_is_named_in_the_breakdown(kind, template, expected):
    bare = make_vague_examples(120, seed=1)
    complete = add_evidence(bare, kind, template)
    examples = add_evidence(make_vague_examples(480, seed=0), kind, template)
    model = train(examples, make_taxonomy(), ENGLISH, unsorted=get_documents([*bare, complete[0]]))
    assert compute_top1_accuracy(model.suggest(get_documents(complete)), complete) > 0.95
    assert compute_top1_accuracy(model.suggest(get_documents(bare[::2])), bare[::2]) > 0.9
    document = next(example.document for example in complete[1::2] if example.categories == ("c3",))
    assert expected in {word.text for part in model.explain(document)[0].parts for word in part.words}


@pytest.mark.parametrize(("present_count", "retention"), [(0, 0), (1, 0.5), (100, 1)])
def test_examples_keep_the_evidence_that_unsorted_documents_have(present_count, retention):
    examples = add_evidence(make_examples(400), "LCC", "QC66{}")
    unsorted = [Document("", evidence={"LCC": ("QC1",)} if index < present_count else None) for index in range(100)]
    retained = [bool(example.document.evidence) for example in apply_evidence_dropout(examples, unsorted)]
    assert np.mean(retained) == pytest.approx(retention, abs=0.08)


def test_the_predicted_scheme_and_a_rare_copy_of_it_are_no_evidence():
    labels = {"LCSH": ("Canals",), "FAST": ("Canals",), "LCC": ("TC744",), "folders": ("Canals",)}
    complete, bare = Document("", labels=labels), Document("")
    assert select_evidence_schemes(["LCSH"], count_labelled([complete, bare, bare]), 3) == {"LCC"}
    assert select_evidence_schemes(["LCSH"], count_labelled([complete, complete, bare]), 3) == {"LCC", "FAST"}
    assert select_evidence_schemes(["LCC"], count_labelled([complete, bare, bare]), 3) == {"LCSH", "FAST"}


@pytest.mark.parametrize(
    ("number", "expected"),
    [
        ("QC661 .B3 1990", ["Q", "QC", "QC661"]),
        ("E 184.5", ["E", "E184"]),
        ("641.509", ["600", "640", "641", "641.5", "641.509"]),
        ("500", ["500"]),
        ("IN PROCESS", []),
    ],
)
def test_class_lineage(number, expected):
    assert get_class_lineage(number) == expected


def test_marc_and_mods_records_give_authors_series_and_publisher(write_file):
    mnemonic = """=LDR  00000nam a2200000 a 4500
=001  b1
=100  1\\$aVarga, Imre,$d1801-1870.
=245  10$aLock gates
=260  \\\\$aPest :$bCanal Press,$c1850.
=490  0\\$aWaterway studies ;$v3
"""
    mods = """<mods xmlns="http://www.loc.gov/mods/v3"><titleInfo><title>Lock gates</title></titleInfo>
<name><namePart type="family">Varga</namePart><namePart type="given">Imre</namePart></name>
<originInfo><publisher>Canal Press</publisher></originInfo>
<relatedItem type="series"><titleInfo><title>Waterway studies</title></titleInfo></relatedItem></mods>"""
    documents = read_documents([write_file("a.mrk", mnemonic), write_file("b.xml", mods)]).documents
    expected = {"author": ("Varga, Imre",), "series": ("Waterway studies",), "publisher": ("Canal Press",)}
    assert [document.evidence for document in documents] == [expected, expected]
