import pytest

from pressmark import read_taxonomy

MADS = """<madsCollection xmlns="http://www.loc.gov/mads/v2"><mads><authority><topic>Waterways</topic></authority></mads>
<mads><authority><topic>Canals</topic></authority><related type="broader"><topic>Waterways</topic></related>
<related type="other"><topic>Ships</topic></related><variant><topic>Cuts</topic></variant></mads></madsCollection>"""
FILES = {
    "a.opml": ('<opml><body><outline text="Waterways"><outline text="Canals"/></outline></body></opml>', ()),
    "a.mm": ('<map version="1"><node TEXT="Waterways"><node TEXT="Canals"/></node></map>', ()),
    "a.yaml": ("Waterways:\n  - Canals\n", ()),
    "lightroom.txt": ("[Waterways]\n\tCanals\n\t\t{Cuts}\n", ("Cuts",)),
    "mads.xml": (MADS, ("Cuts",)),
}


@pytest.mark.parametrize("name", FILES)
def test_hierarchy_and_synonyms_are_read(write_file, name):
    content, expected_synonyms = FILES[name]
    parent, child = read_taxonomy(write_file(name, content)).taxonomy.categories
    assert (parent.label, child.label) == ("Waterways", "Canals")
    assert (child.parents, child.synonyms) == ((parent.id,), expected_synonyms)
