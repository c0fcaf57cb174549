import pytest

from twinarc.formats.tables import inert_cell


@pytest.mark.parametrize("cell", "- -- + = @ +- -3.5 +1 -1,000.50 -.5 -1e-5 a=b 's".split())
def test_what_no_spreadsheet_can_run_is_unchanged(cell):
    assert inert_cell(cell) == cell


@pytest.mark.parametrize(
    "cell", [*"=1 == -1+1 -A1 -E5 --1 @SUM +1-800 -2|x ＝1 -٣ '- '=1".split(), "\t=1", "-1\n=2"]
)
def test_all_else_is_guarded(cell):
    assert inert_cell(cell) == f"'{cell}"
