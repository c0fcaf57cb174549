"""The segmenter's settings. ``docs/training.md`` describes each."""

from twinarc.settings.network import Amount, Count, Positive, Section, Share


class SegmenterSettings(Section, frozen=True):
    """The character model's size and its own short training."""

    features: Positive = 1 << 15
    feature_width: Positive = 24
    width: Positive = 96
    dilations: tuple[Positive, ...] = (1, 2, 4, 8, 16)
    break_width: Positive = 96
    break_dilations: tuple[Positive, ...] = ()
    dropout: Share = 0.1
    feature_dropout: Share = 0.2
    text_ratio: Amount = 3
    text_dropout: Share = 0.1
    patterns: str = ""
    pattern_ratio: Amount = 0.1
    word_list: str = ""
    sentences: str = ""
    sentence_ratio: Amount = 0.5
    substitution: Share = 0.1
    unmarked_cost: Amount = 0
    epochs: Count = 25
    batch_characters: Positive = 2000
    rate: Amount = 4e-3
