import random
from dataclasses import replace

from tests.support.project_helpers import TAXONOMY, TOPIC_WORDS

from pressmark import Document, Example, Settings, train
from pressmark.audit.groups import find_groups
from pressmark.features.boilerplate import find_boilerplate, remove_boilerplate

LETTERHEAD = "Lennmouth Borough Council\nTown Hall, Market Street"


def make_examples():
    """Return examples of three topics; only those about oil have a stock note."""
    rng = random.Random(0)
    return [
        Example(
            Document(
                f"{topic}{index}",
                " ".join(rng.sample(words.split(), 3)),
                {"notes": f"Includes bibliographical references (p. {index}-99) and index." * (topic == "oil")},
            ),
            (topic,),
        )
        for topic, words in TOPIC_WORDS.items()
        for index in range(20)
    ]


def test_stock_note_and_its_variant_are_removed_and_other_text_stays():
    boilerplate = find_boilerplate([example.document for example in make_examples()])
    document = Document(
        "1", "An index of references", {"notes": "On tides. Includes bibliographical references and indexes and index."}
    )
    filtered = remove_boilerplate(document, boilerplate)
    assert (filtered.title, filtered.text.strip()) == (document.title, "On tides.")


def test_copies_of_one_document_are_no_boilerplate():
    assert not find_boilerplate([Document(str(index), "Tide tables", {"body": LETTERHEAD}) for index in range(20)])


def test_stock_note_is_not_listed_as_evidence():
    examples = make_examples()
    [explanation] = train(examples, TAXONOMY).explain(replace(examples[20].document, title="crude"), top=1)
    assert {word.text for part in explanation.parts for word in part.words} == {"crude"}


def test_letterhead_forms_no_group():
    documents = [
        replace(example.document, fields={"body": LETTERHEAD * (index % 2)})
        for index, example in enumerate(make_examples())
    ]
    keywords = {word for cluster in find_groups(documents, Settings(language="en")) for word in cluster.words}
    assert keywords and keywords <= set(" ".join(TOPIC_WORDS.values()).split())
