"""What must hold for any bytes in any format. Hypothesis and the fuzzer both call ``check``."""

from twinarc.batch import Batch
from twinarc.document import Sentence
from twinarc.errors import InputError
from twinarc.formats.conllx import format_conllx
from twinarc.formats.files import TextFile
from twinarc.formats.graph_files import format_graphs, stream_graphs
from twinarc.formats.inputs import DocumentStart, read_documents
from twinarc.formats.json import write_json
from twinarc.formats.treebanks import read_treebank

_UNIT = '<node ID="1.{}" type="FN"><attributes/>{}</node>'
_EDGE = '<edge toID="{}" type="{}"><attributes{}/></edge>'
SAMPLES = {
    "conllu": "# sent_id = 1\n1-2\tIt's\t_\t_\t_\t_\t_\t_\t_\t_\n"
    "1\tIt\tit\tPRON\t_\tA=b\t2\tnsubj\t2:nsubj\t_\n2\t's\tbe\tAUX\t_\t_\t0\troot\t0:root\tX=y\n"
    "2.1\t_\t_\t_\t_\t_\t_\t_\t2:conj\t_\n\n",
    "conllx": "1\tIt\tit\tP\tPRP\t_\t2\tSBJ\t2\tSBJ\n2\tis\tbe\tV\tVBZ\t_\t0\tROOT\t_\t_\n\n",
    "sdp": "#SDP 2015\n#1\n1\tIt\tit\tPRP\t-\t-\t_\tARG1\n2\tis\tbe\tVBZ\t+\t+\tv:e\t_\n\n",
    "mrp": '{"id": "1", "framework": "dm", "input": "It is", "tops": [1], "nodes": [{"id": 0, '
    '"anchors": [{"from": 0, "to": 2}]}, {"id": 1, "label": "be", "properties": ["pos"], "values": '
    '["V"], "anchors": [{"from": 3, "to": 5}]}], "edges": [{"source": 1, "target": 0, '
    '"label": "A"}]}\n',
    "ucca-xml": '<root passageID="1"><layer layerID="0"><node ID="0.1"><attributes text="Go"/>'
    '</node></layer><layer layerID="1">'
    + _UNIT.format(1, _EDGE.format("1.2", "H", "") + _EDGE.format("1.2", "A", ' remote="True"'))
    + _UNIT.format(2, _EDGE.format("0.1", "Terminal", ""))
    + "</layer></root>\n",
    "text": "It is.\nSo.\n\nGo!\n",
    "paragraphs": "It is. So.\nGo!\n",
    "lines": "It is.\n\nGo!\n",
    "tokens": "It is .\n\nGo !\n",
}


def read_file(file, kind, on_error=None):
    """A file's passages and sentences."""
    for item in read_documents(file, kind, on_error):
        if isinstance(item, Batch):
            yield from item.sentences()
        elif not isinstance(item, DocumentStart):
            yield item


def check(kind, data, path):
    """Only ``InputError`` is raised, skipping agrees with stopping, and what is written reads."""
    path.write_bytes(data)
    skipped = []
    try:
        lenient = list(read_file(TextFile(path, lenient=True), kind, skipped.append))
    except InputError:
        lenient = None
    try:
        strict = list(read_file(TextFile(path), kind))
    except InputError as error:
        refusal = error
    else:
        assert (lenient, skipped) == (strict, [])
        "".join(write_json(item for item in strict if isinstance(item, Sentence))).encode()
        _write_and_read_back(kind, path)
        return
    assert refusal.source == str(path)
    assert refusal.line is not None


def _write_and_read_back(kind, path):
    if kind in ("conllu", "conllx"):
        write = Sentence.to_conllu if kind == "conllu" else format_conllx
        written = "".join(map(write, read_treebank(TextFile(path), kind)))
        path.write_bytes(written.encode())
        assert "".join(map(write, read_treebank(TextFile(path), kind))) == written
    elif kind in ("sdp", "mrp", "ucca-xml"):
        graphs = list(stream_graphs(TextFile(path), kind))
        for other in ("sdp", "mrp", "ucca-xml") if graphs else ():
            try:
                path.write_bytes("".join(format_graphs(graphs, other)).encode())
            except InputError:
                continue  # the format cannot hold it, and says so
            assert len(list(stream_graphs(TextFile(path), other))) == len(graphs)
