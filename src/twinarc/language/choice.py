"""Which language each passage and sentence is parsed as, and so by which treebank."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from twinarc.batch import Batch, Header
from twinarc.document import LANGUAGE_KEY
from twinarc.errors import UsageError
from twinarc.formats.inputs import Streamed
from twinarc.formats.text import Passage
from twinarc.language.runs import in_language_runs, mark_language
from twinarc.model.languages import AUTO, chosen_language
from twinarc.model.spec import ModelSpec


class LanguageChoice:
    """``wanted`` names a language or a treebank. With ``auto`` or ``None``, the text decides.

    ``language`` is the code that was asked for, and ``assumed`` the only one that the model has.
    """

    def __init__(self, spec: ModelSpec, wanted: str | None) -> None:
        self._spec = spec
        self._treebanks = {own.language: name for name, own in reversed(spec.treebanks.items())}
        self._default = next(iter(spec.treebanks), "")
        self._last_comment: tuple[str, str | None] = "", None
        self.assumed = spec.languages[0] if len(spec.languages) == 1 else None
        self.language = None if wanted in (None, AUTO) else self._checked(wanted)
        if treebank := spec.treebanks.get(self.language or ""):
            self._default = self._treebanks[treebank.language] = str(self.language)
            self.language = treebank.language or None
        self.chosen_treebank = "" if wanted in (None, AUTO) else self.treebank(self.language)

    def _checked(self, wanted: object) -> str:
        spec = self._spec
        if not isinstance(wanted, str) or wanted.split() != [wanted.strip()]:
            raise UsageError(f"a language is a code, such as de, or auto, not {wanted!r:.40}.")
        if found := chosen_language(spec, wanted):
            return found
        if not spec.languages and len(spec.treebanks) < 2:
            return wanted.strip()  # its card does not say, so the user knows best
        raise UsageError(
            f"the model {spec.card.name} has no language {wanted!r:.40}. Choose from: "
            f"{', '.join(sorted(spec.languages or spec.treebanks))}. With no model named, "
            "twinarc looks for one that has it."
        )

    def treebank(self, language: str | None) -> str:
        """The name of the treebank that parses a language; empty if the model has none."""
        return self._treebanks.get(language or "", self._default) if language else self._default

    def marked(self, items: Iterable[Streamed]) -> Iterable[Streamed]:
        """The items with their languages."""
        several = len(self._treebanks.keys() - {""}) > 1
        if not (several or self.language):
            return items
        items = map(self._as_told, items)
        return items if self.language else in_language_runs(items, self._spec.languages)

    def _as_told(self, item: Streamed) -> Streamed:
        """Give an item the language that the user named, or that its comments do."""
        if isinstance(item, Passage) and self.language:
            return replace(item, language=self.language)
        for header in item.headers if isinstance(item, Batch) else ():
            header.model_language = self._own_language(header)
            if self.language and not header.model_language:
                mark_language(header, self.language, self._spec.languages)
        return item

    def _own_language(self, sentence: Header) -> str | None:
        """The model's language that the sentence's comment names."""
        if (comment := sentence.comment(LANGUAGE_KEY)) is None:
            return None
        last = self._last_comment
        if last[0] != comment:  # a look-up by name is slow, and most files repeat one
            found = chosen_language(self._spec, comment)
            treebank = self._spec.treebanks.get(found or "")
            last = self._last_comment = comment, treebank.language if treebank else found
        return last[1]
