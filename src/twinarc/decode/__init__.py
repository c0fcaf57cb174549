"""Tree algorithms on NumPy arrays.

Scores are indexed ``[dependent, head]``, with the root at 0. Row 0 and the diagonal are
ignored, and ``-inf`` forbids an arc. Decoders return the heads of words 1 to n. Functions that
take a ``Packing`` work on many sentences at once.
"""

from twinarc.decode.chu_liu_edmonds import chu_liu_edmonds
from twinarc.decode.eisner import eisner
from twinarc.decode.k_best import ranked_trees
from twinarc.decode.marginals import tree_marginals
from twinarc.decode.trees import Decoder, best_trees, is_projective, is_tree

__all__ = [
    "Decoder",
    "best_trees",
    "chu_liu_edmonds",
    "eisner",
    "is_projective",
    "is_tree",
    "ranked_trees",
    "tree_marginals",
]
