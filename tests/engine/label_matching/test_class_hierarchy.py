import pytest

from pressmark import Category, Document, Taxonomy, match_labels

LCC_OUTLINE = Taxonomy(
    (
        Category("QC1-999", "Physics"),
        Category("QC501-766", "Electricity", ("QC1-999",)),
        Category("QC660.5-665", "Electric waves", ("QC501-766",)),
    )
)
DEWEY_OUTLINE = Taxonomy(
    (Category("600", "Technology"), Category("640", "Home", ("600",)), Category("641", "Food", ("640",)))
)


def match_number(number, scheme, taxonomy=None, **options):
    labelling = match_labels([Document("1", labels={scheme: (number,)}, default_scheme=scheme)], taxonomy, **options)
    [(category_id,)] = labelling.categories
    return labelling.taxonomy.get_id_path(category_id), labelling.taxonomy[category_id].label


@pytest.mark.parametrize(
    ("scheme", "number", "expected_path"),
    [
        ("LCC", "QC661 .B3 1999", "Q|QC|QC661"),
        ("LCC", "QA76.73.P98", "Q|QA|QA76|QA76.73"),
        ("LCC", "E185", "E|E185"),
        ("LCC", "PZ", "P|PZ"),
        ("DDC", "641.5/9", "600|640|641|641.5|641.59"),
        ("DDC", "005.01", "000|005|005.01"),
        ("DDC", "FIC", "FIC"),
        ("UDC", "821.1-31", "8|82|821|821.1|821.1-31"),
        ("NLM", "WB 100", "W|WB|WB 100"),
        ("subject", "QC661", "QC661"),
    ],
)
def test_numbers_form_their_hierarchy_without_outline(scheme, number, expected_path):
    assert match_number(number, scheme)[0] == expected_path.split("|")


@pytest.mark.parametrize(
    ("scheme", "outline", "number", "expected"),
    [
        (
            "LCC",
            LCC_OUTLINE,
            "QC661.B3",
            (["Q", "QC", "QC1-999", "QC501-766", "QC660.5-665", "QC661"], "Electric waves"),
        ),
        ("LCC", LCC_OUTLINE, "QC", (["Q", "QC"], "Physics")),
        ("LCC", LCC_OUTLINE, "QA76", (["Q", "QA", "QA76"], "Science")),
        ("LCC", LCC_OUTLINE, "TK5105", (["T", "TK", "TK5105"], "TK5105")),
        ("DDC", DEWEY_OUTLINE, "641.59", (["600", "640", "641", "641.5", "641.59"], "Food")),
    ],
)
def test_numbers_take_position_and_caption_from_outline(scheme, outline, number, expected):
    assert match_number(number, scheme, outline) == expected


def test_flat_list_and_locked_outline_gain_no_classes():
    assert match_number("QC661", "LCC", Taxonomy((Category("QC", "Physics"),))) == (["QC"], "Physics")
    assert match_number("QC661", "LCC", LCC_OUTLINE, nest_classes=False)[0][-1] == "QC660.5-665"
