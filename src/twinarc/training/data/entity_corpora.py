"""Corpora that mark entities and nothing else, such as IOB2 files, and what they ask of a run."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence

from twinarc.batch import Batch
from twinarc.document import Sentence
from twinarc.errors import UsageError
from twinarc.jobs.items import fresh_batches
from twinarc.language.choice import LanguageChoice
from twinarc.model.spec import TOKENS, ModelSpec
from twinarc.settings.training import Settings, updated
from twinarc.tasks.base import TaskData
from twinarc.tasks.entities import ENTITIES, EntityTask
from twinarc.training.data.corpus import Split

_SAMPLE = 200  # sentences, from which a corpus's language is told
_NEW_TYPES_RATE = 5e-3  # at the gentle rate of fine-tuning, a hundred sentences teach them nothing


def entity_corpora(
    data: Mapping[str, Split], settings: Settings, base: ModelSpec | None
) -> list[str]:
    """Their names. Where nothing else can teach a segmenter, one with spacing is a treebank."""
    names = [name for name, split in data.items() if split.train.marks_only_entities]
    if ENTITIES not in settings.tasks:
        if names and settings.tasks != (TOKENS,):
            file = data[names[0]].train.file
            raise UsageError(f"{file} marks only entities. Add 'entities' to the setting tasks.")
        return []
    has_treebank = any(split.train.sentences for name, split in data.items() if name not in names)
    if base or has_treebank or TOKENS not in settings.tasks:
        return names
    spaced = next((name for name in names if _shows_spacing(data[name].train.sentences)), None)
    return [name for name in names if name != spaced]


def _shows_spacing(sentences: Sequence[Sentence]) -> bool:
    return not all(token.space_after for sentence in sentences for token in sentence.tokens)


def with_entity_defaults(
    settings: Settings, data: Mapping[str, Split], base: ModelSpec
) -> Settings:
    """The settings of a fine-tuning run, with those decided that depend on its entities."""
    sentences = [sentence for split in data.values() for sentence in split.train.sentences]
    learned, old = EntityTask.learn(TaskData(ENTITIES, sentences, {})), base.tasks.get(ENTITIES)
    is_known = isinstance(old, EntityTask) and learned and old.extended(learned) == old
    if learned and not is_known and not settings.entities.rate:
        settings = updated(settings, {"entities.rate": _NEW_TYPES_RATE})
    if entity_corpora(data, settings, base) != list(data):
        return settings
    if settings.training.reshape:
        raise UsageError("training.reshape needs a treebank, from which the parser recovers.")
    # With nothing to teach the parser, only a frozen encoder keeps it as good as it was.
    return updated(settings, {"encoder.frozen": settings.encoder.frozen is not False})


def treebank_for(spec: ModelSpec, language: str, sentences: Sequence[Sentence]) -> str:
    """The model's treebank that would parse a corpus, by its stated language or by its text."""
    choice = LanguageChoice(spec, None)
    if language in spec.languages:
        return choice.treebank(language)
    marked = choice.marked(fresh_batches(sentences[:: 1 + len(sentences) // _SAMPLE]))
    headers = (header for item in marked if isinstance(item, Batch) for header in item.headers)
    return choice.treebank(Counter(h.model_language for h in headers).most_common(1)[0][0])
