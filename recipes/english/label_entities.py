"""Print parsed CoNLL-U with model-labelled entities in MISC, by ``dslim/bert-base-NER``.

The tagger reads only the sentences that have a proper noun, with their capitals restored.
"""

import argparse
import random
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
import torch
import transformers
from entity_conventions import Name, could_be_name, edited_case, entity_type, names

import twinarc
from twinarc.entities import EntitySpan, set_entity_spans

TAGGER = "dslim/bert-base-NER"
BATCH_SENTENCES = 24
LONGEST_SENTENCE = 512  # pieces; a word beyond that is in no entity


@torch.inference_mode()
def found_names(sentences: Sequence[twinarc.Sentence]) -> dict[int, list[Name]]:
    """The names in each sentence that may have any, by its index."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(TAGGER)
    whole = transformers.AutoModelForTokenClassification.from_pretrained(TAGGER).eval()
    tagger = torch.ao.quantization.quantize_dynamic(
        whole, {torch.nn.Linear: torch.ao.quantization.per_channel_dynamic_qconfig}
    )
    pieces = {
        index: tokenizer(
            edited_case(sentence.words),
            is_split_into_words=True,
            truncation=True,
            max_length=LONGEST_SENTENCE,
        )
        for index, sentence in enumerate(sentences)
        if any(map(could_be_name, sentence.words))
    }
    order, found = sorted(pieces, key=lambda index: len(pieces[index].input_ids)), {}
    for start in range(0, len(order), BATCH_SENTENCES):
        batch = order[start : start + BATCH_SENTENCES]
        inputs = tokenizer.pad([dict(pieces[index]) for index in batch], return_tensors="pt")
        for index, rows in zip(batch, tagger(**inputs).logits.softmax(-1).numpy(), strict=True):
            words = sentences[index].words
            chances = np.eye(rows.shape[1], dtype=np.float32)[[0] * len(words)]
            for place, word in reversed(list(enumerate(pieces[index].word_ids()))):
                if word is not None:  # its first piece comes last, and counts
                    chances[word] = rows[place]
            found[index] = list(names(words, chances))
    return found


def mark_entities(sentences: Sequence[twinarc.Sentence]) -> None:
    def spelling(index: int, name: Name) -> str:
        return " ".join(w.form.lower() for w in sentences[index].words[name.start : name.stop])

    found, mentions = found_names(sentences), defaultdict(list)
    for index, own in found.items():
        for name in own:
            mentions[spelling(index, name)].append(name.chances)
    usual = {key: np.mean(chances, axis=0) for key, chances in mentions.items()}
    for index, own in found.items():
        typed = [(name, entity_type(name.chances, usual[spelling(index, name)])) for name in own]
        spans = [EntitySpan(name.start, name.stop, label) for name, label in typed if label]
        set_entity_spans(sentences[index].tokens, spans)


def some_in_lower_case(sentences: Sequence[twinarc.Sentence], share: float) -> Iterator[str]:
    chance = random.Random(1)
    for sentence in sentences:
        if chance.random() < share and any(map(could_be_name, sentence.words)):
            for part in (*sentence.tokens, *sentence.words):
                part.form = part.form.lower()
        yield sentence.to_conllu()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file")
    parser.add_argument(
        "--lower", type=float, default=0, help="the share of sentences with names to lower-case"
    )
    options = parser.parse_args()
    torch.set_num_threads(1)
    parsed = twinarc.read(options.file).sentences
    mark_entities(parsed)
    sys.stdout.buffer.writelines(map(str.encode, some_in_lower_case(parsed, options.lower)))
