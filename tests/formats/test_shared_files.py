"""The shared files that are as people save them."""

import pytest

from twinarc import InputError
from twinarc.formats.files import TextFile
from twinarc.formats.inputs import read_files
from twinarc.formats.records import Fields
from twinarc.formats.text import Passage

from support import SHARED, needs_shared

pytestmark = needs_shared


def passages(name):
    items = read_files([TextFile(SHARED / "cases" / "files" / name)], None, None, Fields())
    return [item.text.strip() for item in items if isinstance(item, Passage)]


@pytest.mark.parametrize(
    ("name", "count"),
    {
        "a.eml": 2,
        "a.srt": 3,
        "backface.html": 3,
        "bare-tag.md": 3,
        "font10000.html.gz": 10_000,
        "header-as-record.csv": 3,
        "latin1.html": 1,
        "list50.md": 53,
        "news.html": 15,
        "oneperline.txt": 5,
        "rule-first.md": 3,
        "selfclosed.xhtml": 2,
        "Text.jsonl": 4,
        "parquet/dask": 1,
        "parquet/hive": 3,
        "parquet/unfinished": 1,
    }.items(),
)
def test_no_passage_is_lost_or_added(name, count):
    assert len(passages(name)) == count


def test_stray_quotes_are_named():
    with pytest.raises(InputError, match=":2: a quote opens here"):
        passages("strayquote.csv")
