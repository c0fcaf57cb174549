"""The features that Grew gives to a word and to a label (https://grew.fr/doc/conllu/)."""

from __future__ import annotations

import re
from functools import lru_cache

ANCHOR_FORM = "__0__"
ENHANCED_PREFIX = "E:"
IN_MISC = "__MISC__"
RAW_MISC = "__RAW_MISC__"
LABEL_PARTS = ("label", "1", "2", "subsem", "deep", "type", "enhanced")

_LABEL = re.compile(r"([^:$@/]*)(?::([^$@/]*))?(?:\$([^@/]*))?(?:@([^/]*))?(?:/(.*))?", re.DOTALL)
# The names that UD 2.16 and SUD have in FEATS. In MISC, Grew knows them only with a prefix.
_OF_FEATS = frozenset(
    """Abbr Accomp AdjType AdpType AdvType Advlz Agglutination Also Analyt Animacy Aspect BasStyle
    Case Caus Cfm Clas Class Clitic Clusivity Compound Comt Conces ConjType Connegative Contrast
    Contv Corf Decl Definite Definitizer Degree Deixis DeixisRef Delib Deo Derivation Determ Detrans
    Dev Dialect Dist Dyn Echo Ego Emph Emphatic Evident Excl ExtPos Fact False Foc Focus FocusType
    Foreign Form Gender Gnq HebBinyan HebExistential Hon Htp Hum Hyph Imprs Incorp InfForm InflClass
    Int Intens Intense Intension LangId Language Link Modality Mood Morph Movement Mutation NCount
    NameType NegationType Neutral Nmzr Nomzr NonFoc NounBase NounClass NounType NumForm NumType
    NumValue Number Obl Orth PartForm PartType PartTypeQpm Pcl Person Polarity Polite Position Poss
    Possessed Pred Prefix PrepCase PrepForm Priv PronClass PronType Proper Prp PunctSide PunctType
    Purp RcpType Recip Red Redup Reflex Rel RelType Reln Report Shared Speech Strength Style
    SubGender Subcat Subord Subordinative Tense Top Trans Tv Typo Uninflect Valency Variant Ventive
    VerbClass VerbForm VerbStem VerbType Voice""".split()
)


@lru_cache(maxsize=1 << 13)
def listed_features(feats: str | None, misc: str | None) -> dict[str, str]:
    """What FEATS and MISC name. A MISC that is not distinct pairs is kept whole."""
    features = dict(_pairs(feats))
    if not misc:
        return features
    own = [(IN_MISC + n if n.partition("__")[0] in _OF_FEATS else n, v) for n, v in _pairs(misc)]
    both = features | dict(own)
    if len(both) < len(features) + len(own) or not all(map(all, own)):
        return features | {RAW_MISC: misc}
    return both


@lru_cache(maxsize=1 << 13)
def _pairs(cell: str | None) -> list[tuple[str, str]]:
    """The layered feature ``Number[psor]`` becomes ``Number__psor``."""
    items = (item.partition("=") for item in (cell or "").split("|") if item)
    return [(name.replace("[", "__").removesuffix("]"), value) for name, _, value in items]


@lru_cache(maxsize=1 << 13)
def label_parts(label: str, enhanced: bool) -> dict[str, str | None]:
    """The ``LABEL_PARTS`` of ``1:2$subsem@deep/type``, which covers UD's labels and SUD's."""
    found = _LABEL.fullmatch(label)
    assert found is not None
    whole, flag = (ENHANCED_PREFIX + label, "yes") if enhanced else (label, None)
    return dict(zip(LABEL_PARTS, (whole, *found.groups(), flag), strict=True))
