"""The filter that keeps dev and test sentences out of a teacher's text."""

import runpy

from support import ROOT

unseen = runpy.run_path(str(ROOT / "recipes/semantic/unseen.py"))["unseen"]


def test_a_line_goes_if_it_shares_eight_words_however_they_are_spaced():
    held_out = ["In 1990 , the ferry 's owner sold it to a rival .", "Thanks ."]
    seven = "The ferry's owner sold it to nobody."
    lines = ["She said: THE FERRY’S owner sold it to a friend.", seven, "Thanks."]
    assert list(unseen(lines, held_out)) == [seven, "Thanks."]
