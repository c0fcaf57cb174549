"""Checking a treebank by the rules of https://universaldependencies.org/format.html."""

from twinarc.evaluation.validation.labels import Labels, is_well_formed, treebank_labels
from twinarc.evaluation.validation.validator import Validator, sentence_problems

__all__ = ["Labels", "Validator", "is_well_formed", "sentence_problems", "treebank_labels"]
