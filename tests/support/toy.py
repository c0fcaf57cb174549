"""A generated toy treebank and tiny random encoders, so that tests train with no download.

torch and transformers take seconds to import, so only the functions that need them do.
"""

import random
import string

from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

from twinarc.settings.training import load_settings

NOUNS = ["cat", "dog", "bird", "goat", "horse", "farmer", "ice cream"]
VERBS = ["follow", "pull", "greet", "paint"]
NAMES = ["Oslo", "Lima", "Kyiv", "Accra", "Quito", "Perth", "Dakar", "Hanoi", "Turin", "Basel"]


def _sentence(chance, number):
    """Subject, verb and object, with ``Lima's`` (a concatenation) and ``du`` (not one)."""
    tokens = []

    def word(form, lemma, upos, feats, role, head, deprel):
        return {"cells": [form, lemma, upos, upos[0], feats], "role": role, "arc": (head, deprel)}

    def noun(role, deprel):
        lemma, plural = chance.choice(NOUNS), chance.random() < 0.5
        feats = "Number=Plur" if plural else "Number=Sing"
        form = lemma + "s" * plural
        tokens.append((form, [word(form, lemma, "NOUN", feats, role, "verb", deprel)]))

    def the(head):
        return word("the", "the", "DET", "_", None, head, "det")

    if chance.random() < 0.4:
        name = chance.choice(NAMES)
        owner = word(name, name, "PROPN", "_", "owner", "subject", "nmod:poss")
        tokens.append((name + "'s", [owner, word("'s", "'s", "PART", "_", None, "owner", "case")]))
    else:
        tokens.append(("The", [word("The", "the", "DET", "_", None, "subject", "det")]))
    noun("subject", "nsubj")
    verb = chance.choice(VERBS)
    tokens.append((verb + "ed", [word(verb + "ed", verb, "VERB", "_", "verb", None, "root")]))
    if chance.random() < 0.7:
        tokens.append(("the", [the("object")]))
        noun("object", "obj")
    if chance.random() < 0.4:
        tokens.append(("du", [word("of", "of", "ADP", "_", None, "place", "case"), the("place")]))
        noun("place", "obl")
    stop = chance.choice(".!")
    tokens.append((stop, [word(stop, stop, "PUNCT", "_", None, "verb", "punct")]))

    words = [each for _, parts in tokens for each in parts]
    ids = {each["role"]: index for index, each in enumerate(words, 1)} | {None: 0}
    text = " ".join(form for form, _ in tokens[:-1]) + stop
    lines = ["# newpar"] * (number % 4 == 0) + [f"# sent_id = toy-{number}", f"# text = {text}"]
    index = 0
    for form, parts in tokens:
        if len(parts) > 1:
            lines.append("\t".join([f"{index + 1}-{index + 2}", form, *"________"]))
        for each in parts:
            index += 1
            head, deprel = each["arc"]
            misc = "SpaceAfter=No" if index == len(words) - 1 else "_"
            lines.append("\t".join([str(index), *each["cells"], str(ids[head]), deprel, "_", misc]))
    return "\n".join(lines) + "\n\n"


def treebank(sentences, seed):
    chance = random.Random(seed)
    return "".join(_sentence(chance, number) for number in range(sentences))


_GERMAN = {
    "nouns": ["Hund", "Vogel", "Lehrer", "Nachbar", "Fisch"],
    "verbs": {"sucht": "suchen", "findet": "finden", "beobachtet": "beobachten"},
    "places": ["Garten", "Wald", "Zimmer"],
}


def german(sentences, seed):
    """A second language, with its own tag set, contraction and relation."""
    chance, blocks = random.Random(seed), []
    for number in range(sentences):
        subject, goal = chance.choices(_GERMAN["nouns"], k=2)
        verb, lemma = chance.choice(list(_GERMAN["verbs"].items()))
        place = chance.choice(_GERMAN["places"])
        lines = [
            "1 Der der DET ART Case=Nom|Gender=Masc 2 det _ _",
            f"2 {subject} {subject} NOUN NN Case=Nom|Number=Sing 3 nsubj _ _",
            f"3 {verb} {lemma} VERB VVFIN _ 0 root _ _",
            "4 den der DET ART Case=Acc|Gender=Masc 5 det _ _",
            f"5 {goal} {goal} NOUN NN Case=Acc|Number=Sing 3 obj _ _",
            "6-7 im _ _ _ _ _ _ _ _",
            "6 in in ADP APPR _ 8 case _ _",
            "7 dem der DET ART Case=Dat|Gender=Masc 8 det _ _",
            f"8 {place} {place} NOUN NN Case=Dat|Number=Sing 3 obl:lmod _ SpaceAfter=No",
            "9 . . PUNCT $. _ 3 punct _ _",
        ]
        text = f"# sent_id = de-{number}\n# text = Der {subject} {verb} den {goal} im {place}.\n"
        blocks.append(text + "\n".join(lines).replace(" ", "\t") + "\n\n")
    return "".join(blocks)


_BERT = {
    "hidden_size": 32,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "intermediate_size": 64,
}
CONFIGS = {
    "bert": _BERT | {"max_position_embeddings": 40},
    "roberta": _BERT | {"max_position_embeddings": 40, "pad_token_id": 0},
    "xlm-roberta": _BERT | {"max_position_embeddings": 40, "pad_token_id": 0},
    "distilbert": {"dim": 32, "n_layers": 2, "n_heads": 2, "hidden_dim": 64},
    "xlnet": {"d_model": 32, "n_layer": 2, "n_head": 2, "d_inner": 64},
    "modernbert": _BERT | {"pad_token_id": 0},
}


def encoder_config(architecture):
    import transformers

    return transformers.AutoConfig.for_model(architecture, vocab_size=160, **CONFIGS[architecture])


def save_encoder(folder, architecture="bert"):
    import torch
    import transformers

    special = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
    letters = list(string.ascii_lowercase)
    pieces = [*special, *letters, *("##" + c for c in letters), *".!'#[]", "the", "of", "##ed"]
    pieces += [*NOUNS[:-1], "ice", "cream", *VERBS]
    tokenizer = Tokenizer(models.WordPiece({p: i for i, p in enumerate(pieces)}, unk_token="[UNK]"))
    tokenizer.normalizer = normalizers.BertNormalizer()
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.post_processor = processors.TemplateProcessing(
        single="$A [SEP] [CLS]" if architecture == "xlnet" else "[CLS] $A [SEP]",
        special_tokens=[("[CLS]", 2), ("[SEP]", 3)],
    )
    names = ("pad_token", "unk_token", "cls_token", "sep_token", "mask_token")
    transformers.PreTrainedTokenizerFast(
        tokenizer_object=tokenizer, **dict(zip(names, special, strict=True))
    ).save_pretrained(folder)
    torch.manual_seed(0)
    transformers.AutoModel.from_config(encoder_config(architecture)).save_pretrained(folder)
    return folder


def overrides(encoder, *changes):
    return [
        f"encoder.name={encoder}",
        "encoder.freeze_embeddings=false",
        "training.epochs=12",
        "training.batch_pieces=200",
        "training.encoder_rate=3e-3",
        "training.rate=1e-2",
        "tree.arc_width=16",
        "tree.label_width=8",
        "lemmas.width=16",
        "segmenter.width=32",
        "segmenter.feature_width=8",
        "segmenter.dilations=1,2,4",
        "segmenter.epochs=8",
        "segmenter.batch_characters=300",
        "machine.threads=1",
        "machine.precision=float32",  # so that every processor learns the toy alike
        *changes,
    ]


def settings(encoder, *changes):
    return load_settings(overrides=overrides(encoder, *changes))


def examples(run, sentences, task=None):
    from twinarc.training.data.batches import Examples, examples_of

    splitter, tasks = run.splitter(), {task: run.record.tasks[task]} if task else run.record.tasks
    return Examples(examples_of(sentences, [{}] * len(sentences), splitter, tasks), splitter, tasks)


class Listener:
    """A reporter that remembers, and can stop training as Ctrl-C does."""

    def __init__(self, stop_at=None):
        self.messages, self.steps, self.epochs = [], [], []
        self._stop_at = stop_at

    def message(self, text):
        self.messages.append(text)

    def step(self, stage, done, loss, words):
        self.steps.append(stage)
        if (stage, self.steps.count(stage)) == self._stop_at:
            raise KeyboardInterrupt

    def epoch(self, stage, epoch, epochs, kept):
        self.epochs.append((stage, epoch, kept))
