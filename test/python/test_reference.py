"""docs/reference against the .td files."""

import re

import pytest

from scripts import reference


@pytest.mark.parametrize("name", reference.PAGES)
def test_the_page_is_current(name):
    written = (reference.REFERENCE / f"{name}.md").read_text()
    assert written == reference.page(name), "it is stale; run `make reference`"


def test_every_dialect_and_pass_is_there(root):
    pages = "".join(path.read_text() for path in reference.REFERENCE.glob("*.md"))
    files = [*root.glob("include/**/*.td")]
    dialect = re.compile(r': Dialect \{\s*let name = "(\w+)"')
    headings = [
        f"# '{name}' Dialect"
        for td in files
        for name in dialect.findall(td.read_text())
    ]
    summaries = [
        summary.lower()
        for td in files
        if td.name.endswith("Passes.td")
        for summary in re.findall(r'summary =\s*"(.*)"', td.read_text())
    ]
    assert headings
    assert summaries
    assert [text for text in headings if text not in pages] == []
    assert [text for text in summaries if text not in pages.lower()] == []
