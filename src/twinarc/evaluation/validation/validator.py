"""``Validator``, which runs every check over the files of one treebank."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain, islice

from twinarc.document import Sentence
from twinarc.errors import InputError
from twinarc.evaluation.validation import structure
from twinarc.evaluation.validation.comments import Comments, text_problem
from twinarc.evaluation.validation.labels import Labels, Scheme, label_problems
from twinarc.evaluation.validation.lines import checked_lines
from twinarc.evaluation.validation.rows import rows_of
from twinarc.formats.conllu import read_conllu
from twinarc.formats.conllx import read_conllx
from twinarc.formats.files import TextFile
from twinarc.formats.treebanks import treebank_kind


class Validator:
    """Checks files in turn, and counts their ``sentences``.

    ``labels`` are a model's, or empty. ``partial`` allows empty cells and missing comments.
    """

    def __init__(self, labels: Labels, scheme: Scheme = "ud", *, partial: bool = False) -> None:
        self.sentences = 0
        self._labels, self._scheme, self._partial = labels, scheme, partial
        self._comments = Comments(partial=partial)
        self._has_deps: bool | None = None

    def problems(self, file: TextFile) -> list[InputError]:
        """Every problem, by line. A sentence that cannot be read has only its first."""
        unread: list[InputError] = []
        in_lines: list[InputError] = []
        in_sentences: list[InputError] = []

        def report(line: int, message: str) -> None:
            in_lines.append(InputError(message, file.name, line))

        try:
            lines = file.lines()
            first = list(islice(lines, 1))
            lines = chain(first, lines)
            # Many .conll files hold CoNLL-U, which alone has comments.
            if treebank_kind(file.path) == "conllx" and not "".join(first).startswith("#"):
                for sentence in read_conllx(lines, file.name, unread.append):
                    in_sentences += self._sentence_problems(sentence, "conllx")
            else:
                if file.has_byte_order_mark:
                    report(1, "a byte-order mark. Save the file as UTF-8 without one.")
                for sentence in read_conllu(checked_lines(lines, report), file.name, unread.append):
                    in_sentences += self._sentence_problems(sentence, self._scheme)
                    in_sentences += self._treebank_problems(sentence)
        except InputError as error:
            unread.append(error)
        # Where the reader gave up, its message is the better one.
        refused = {error.line for error in unread}
        in_lines = [each for each in in_lines if each.line not in refused]
        return sorted([*in_lines, *unread, *in_sentences], key=lambda each: each.line or 0)

    def _sentence_problems(self, sentence: Sentence, scheme: Scheme) -> list[InputError]:
        self.sentences += 1
        return sentence_problems(sentence, self._labels, scheme, partial=self._partial)

    def _treebank_problems(self, sentence: Sentence) -> Iterator[InputError]:
        messages = list(self._comments.problems(sentence))
        has_deps = bool(sentence.empty_nodes) or any(word.deps for word in sentence.words)
        if self._has_deps is None:
            self._has_deps = has_deps
        elif has_deps != self._has_deps and not self._partial:
            own = "DEPS" if has_deps else "no DEPS"
            messages.append(f"{own}, unlike the first sentence. Give them to all or to none.")
        return (InputError(message, sentence.source, sentence.line) for message in messages)


def sentence_problems(
    sentence: Sentence, labels: Labels, scheme: Scheme = "own", *, partial: bool = False
) -> list[InputError]:
    """What is wrong with a sentence that could be read, by line."""
    rows = rows_of(sentence)
    nodes = [row for row in rows if not row.is_range]
    words = [row for row in nodes if row.is_word]
    found = [
        *structure.tree_problems(words),
        *structure.stray_cells(rows),
        *structure.graph_problems(nodes, partial=partial),
        *((node, message) for node in nodes for message in label_problems(node, labels, scheme)),
    ]
    if not partial:
        is_tagged = scheme != "conllx" or any(word.upos != "_" for word in words)
        required = ("head", "deprel", "upos") if is_tagged else ("head", "deprel")
        found += structure.missing_cells(words, required)
    problems = [InputError(f"{row.name} {text}", sentence.source, row.line) for row, text in found]
    if message := text_problem(sentence):
        problems.append(InputError(message, sentence.source, sentence.line))
    return sorted(problems, key=lambda problem: problem.line or 0)
