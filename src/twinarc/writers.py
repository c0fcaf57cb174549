"""The writers behind the output methods of ``Document``, ``Sentence`` and ``Graph``."""

from twinarc.document import WRITERS, Sentence
from twinarc.formats.conllu import write_conllu
from twinarc.formats.json import write_json
from twinarc.formats.mrp import write_mrp
from twinarc.formats.penman import write_penman
from twinarc.formats.sdp import write_sdp
from twinarc.formats.ucca_xml import write_ucca_xml
from twinarc.graph import GRAPH_WRITERS


def _write_html(sentences: list[Sentence]) -> list[str]:
    from twinarc.views import notebook_html  # slow to import, and only notebooks need it

    return [notebook_html(sentences)]


def register_writers() -> None:
    WRITERS.update(conllu=write_conllu, json=write_json, html=_write_html)
    WRITERS.update({"mrp": write_mrp, "sdp": write_sdp, "ucca-xml": write_ucca_xml})
    GRAPH_WRITERS["penman"] = write_penman
