"""Which bundled model serves a request that names none."""

from __future__ import annotations

from twinarc.graph import DM, LICENSED_FRAMEWORKS, UCCA
from twinarc.model.folder import DEFAULT_MODEL

SEMANTIC_MODEL = "en-semantic"


def default_model(framework: str | None) -> str:
    """PAS and PSD go to the model of graphs too, which says why it lacks them."""
    semantic = (framework or "").lower() in (DM, UCCA, *LICENSED_FRAMEWORKS)
    return SEMANTIC_MODEL if semantic else DEFAULT_MODEL
