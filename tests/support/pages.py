"""The pages of today's manual, followed by what the released one shows."""

from support import ROOT
from support.manual import Page, current_pages, frozen_pages

_RELEASED = "released "
PAGES = current_pages(ROOT) + [
    Page(_RELEASED + page.name, page.text)
    for page in frozen_pages(ROOT / "tests/promises/released-manual.md")
]


def is_released(page):
    return page.name.startswith(_RELEASED)
