"""Mending the lemmas of nodes, which a small classifier guesses without seeing spelling."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Mapping
from functools import lru_cache

from twinarc.frameworks import NodeLemmas, framework_named
from twinarc.graph import Graph, Node
from twinarc.tasks.lemmas.dictionary import Dictionary, Tag
from twinarc.tasks.lemmas.edit_scripts import CACHED_FORMS, LONGEST_EDITED
from twinarc.tasks.lemmas.task import LemmaTask
from twinarc.tasks.quotes import lookup_form, plain_letters

# By the first letter of a frame: the UPOS tag, and the Penn tags that agree with it.
_CLASSES = {
    "n": ("NOUN", ("NN", "NNS")),
    "v": ("VERB", ("VB", "VBD", "VBG", "VBN", "VBP", "VBZ")),
    "a": ("ADJ", ("JJ", "JJR", "JJS")),
}
_CLASS_OF_TAG = {tag: name for name, (_, tags) in _CLASSES.items() for tag in tags}
_PRONOUN_TAGS = ("PRP", "PRP$")
_MODALS = {"ca": "can", "wo": "will", "sha": "shall", "'d": "would"}
# The parts of contractions, by form and the name of the frame.
CONTRACTED = {("n't", "neg"): "not"} | {
    (form, name): lemma for form, lemma in _MODALS.items() for name in ("v_modal", "ellipsis_ref")
}


class NodeLemmatiser:
    """Checks lemmas against another model's dictionary, and applies the user's exceptions."""

    def __init__(self, lemmas: LemmaTask) -> None:
        self._lemmas = lemmas
        self._tags = _commonest_tags(lemmas.dictionary) if lemmas.dictionary else {}
        self._cached_label = lru_cache(CACHED_FORMS)(self._label)

    def mend(self, graph: Graph) -> None:
        """Mend each node's lemma, by the conventions of the graph's framework."""
        if (conventions := framework_named(graph.framework).lemmas) is None:
            return
        for node in graph.nodes:
            start, end = node.anchors[0]
            form, pos = plain_letters(graph.input[start:end]), str(node.properties.get("pos", ""))
            if len(form) > LONGEST_EDITED:
                continue
            if conventions.word_class == "frame":
                frame = str(node.properties.get("frame", ""))
                node.label = self._cached_label(node.label, form, frame, pos)
            else:
                guess = node.label or form
                node.label = self._label_by_tag(guess, form, pos, graph.input, conventions)

    def _label_by_tag(
        self, guess: str, form: str, pos: str, text: str, conventions: NodeLemmas
    ) -> str | None:
        """The lemma of a node that has only a tag. ``text`` is its sentence."""
        if conventions.pronoun and pos in _PRONOUN_TAGS:
            return guess if guess.startswith(f"{conventions.pronoun}_") else conventions.pronoun
        if guess.startswith("#") and not any(map(str.isalnum, form)):  # "#Comma" and its like
            return guess
        if "#" in guess and "#" not in form and guess != "#Neg":  # an edit meant for a pronoun
            guess = form if pos.startswith("NNP") else form.lower()
        stem, *particles = (
            guess.split("_") if conventions.particles and "_" not in form else [guess]
        )
        lemma = self._cached_label(stem or form, form, _CLASS_OF_TAG.get(pos, ""), pos)
        if not particles:
            return lemma
        words = re.findall(r"\w+", text.lower())
        return "_".join([lemma or stem, *(each for each in particles if each in words)])

    def _label(self, guess: str | None, form: str, frame: str, pos: str) -> str | None:
        name = frame.partition(":")[0]
        upos, agreeing = _CLASSES.get(name.partition("_")[0], ("", ()))
        pos = "NNS" if pos == "NNPS" else pos  # a title's plural, if the frame is a noun's
        is_participle = pos in ("VBN", "VBG") and "-" in form  # "web-based" has no verb
        if pos in agreeing and not is_participle and (tag := self._tags.get((upos, pos))):
            guess = self._checked(guess or form, form, tag)
        whole = CONTRACTED.get((lookup_form(form), name))
        return self._lemmas.exception(form, upos) or whole or guess

    def _checked(self, guess: str, form: str, tag: Tag) -> str:
        dictionary = self._lemmas.dictionary
        assert dictionary is not None
        known = dictionary.lemmas.get(tag.upos, {})
        if guess == form.lower() and tag.xpos in ("NN", "VB", "VBP", "JJ") and guess in known:
            return guess
        found = dictionary.candidates(form.lower(), tag)
        best = max(found, key=found.__getitem__)
        # The tag may be wrong, so a guess that is a word beats a lemma that is none.
        return guess if guess in known and (guess in found or best not in known) else best


def _commonest_tags(dictionary: Dictionary) -> Mapping[tuple[str, str], Tag]:
    """The whole tag that most forms have, for each pair of UPOS and XPOS."""
    keys = sorted(dictionary.edits, key=lambda key: sum(dictionary.edits[key].values()))
    tags = (Tag(*cells) for key in keys if len(cells := key.split(" ")) == len(Tag._fields))
    return {(tag.upos, tag.xpos): tag for tag in tags}


def join_expressions(graph: Graph, joining_label: str) -> None:
    """Give each word of a multiword expression the lemma of the whole, such as ``at+last``."""
    parts: dict[int, list[Node]] = defaultdict(list)
    for edge in graph.edges:
        if edge.label == joining_label:
            parts[edge.source].append(graph.node(edge.target))
    for head, others in parts.items():
        nodes = sorted([graph.node(head), *others], key=lambda node: node.anchors)
        label = "+".join(map(graph.text, nodes))
        is_name = str(graph.node(head).properties.get("pos")).startswith("NNP")
        for node in nodes:
            node.label = label if is_name else label.lower()
