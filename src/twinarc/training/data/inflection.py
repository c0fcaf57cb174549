"""Making a verb's form for given features, from what a treebank shows."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace

from twinarc.document import Word
from twinarc.tasks.lemmas.endings import edit_chances, edited, learn_endings


class Inflector:
    """Inflects verbs for the commonest tag that has the ``wanted`` features, if there is one."""

    def __init__(self, words: Iterable[Word], wanted: Mapping[str, str]) -> None:
        verbs = [w for w in words if w.upos == "VERB" and wanted.items() <= w.features.items()]
        tags = Counter((verb.xpos, verb.feats) for verb in verbs).most_common(1)
        self._tag = tags[0][0] if tags else None
        forms: dict[str, Counter[str]] = defaultdict(Counter)
        for verb in verbs:
            if verb.lemma and (verb.xpos, verb.feats) == self._tag:
                forms[verb.lemma][verb.form.lower()] += 1
        self._forms = {lemma: own.most_common(1)[0][0] for lemma, own in forms.items()}
        self._endings = learn_endings(self._forms.items())

    def __call__(self, verb: Word) -> Word | None:
        if self._tag is None or not verb.lemma:
            return None
        if not (form := self._forms.get(verb.lemma)):
            chances = edit_chances(self._endings, verb.lemma)
            ranked = sorted(chances, key=chances.__getitem__, reverse=True)
            form = next(filter(None, (edited(verb.lemma, edit) for edit in ranked)))
        return replace(verb, form=form, xpos=self._tag[0], feats=self._tag[1])
