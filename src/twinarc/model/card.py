"""A model described for people: ``twinarc info`` and the folder's model card."""

from __future__ import annotations

from twinarc.entities import ENTITY_METRIC
from twinarc.model.folder import ModelFolder
from twinarc.model.spec import Card, DataSet
from twinarc.scoring import ENHANCED_METRICS, GRAPH_METRICS, METRICS

_MOST_COLUMNS = 8


def size(folder: ModelFolder) -> int:
    """The bytes that parsing needs."""
    return sum(file.stat().st_size for file in folder.files())


def facts(folder: ModelFolder) -> dict[str, str]:
    card, tree = folder.spec.card, folder.spec.tree
    fitted = [bool(task.calibration.weights) for task in folder.spec.graph_tasks.values()]
    fitted += [tree.calibration.is_fitted] if tree else []
    found = {
        "Language": card.language,
        "Tasks": ", ".join(folder.spec.task_names),
        "Size": f"{size(folder) / 1e6:.1f} MB, {card.parameters:,} parameters in {card.weights}",
        "Encoder": card.encoder or "none",
        **({"Fine-tuned from": card.origin} if card.origin else {}),
        "Treebank": card.treebank,
        "Trained on": "; ".join(_counts(data.train) for data in card.data.values()),
        **({"And on": card.lessons} if card.lessons else {}),
        "Chosen on": "; ".join(_counts(data.dev) for data in card.data.values()),
        **({"Supplier": folder.spec.supplier} if folder.spec.supplier else {}),
        **({} if all(fitted) else {"Confidence": "not calibrated"}),
        "Licence": card.licence,
    }
    return {name: value or "not stated" for name, value in found.items()}


def _counts(data: DataSet) -> str:
    return f"{data.file}: {data.sentences:,} sentences, {data.words:,} words"


def score_rows(card: Card) -> list[list[str]]:
    """A header, then a row for each metric or, with many treebanks, for each data set."""
    columns = card.scores.values()
    rows = [
        [metric, *(f"{scores[metric]:.2f}" if metric in scores else "" for scores in columns)]
        for metric in (*METRICS, *ENHANCED_METRICS, ENTITY_METRIC, *GRAPH_METRICS)
        if any(metric in scores for scores in columns)
    ]
    table = [["F1", *card.scores], *rows]
    if len(card.scores) <= _MOST_COLUMNS:
        return table
    header, *turned = map(list, zip(*table, strict=True))
    return [header, *sorted(turned)]


def model_card(folder: ModelFolder) -> str:
    card = folder.spec.card
    lines = [f"# twinarc model `{card.name}`", ""]
    lines += [f"- **{name}:** {value}" for name, value in facts(folder).items()]
    if card.credits:
        lines += ["", "## Credits", "", *(f"- {credit}" for credit in card.credits)]
    if card.scores:
        header, *rows = score_rows(card)
        table = [header, ["---", *["--:"] * len(header[1:])], *rows]
        lines += [
            "",
            "## Scores",
            "",
            'By `twinarc evaluate`. "Before export" is the torch model.',
            "",
        ]
        lines += [f"| {' | '.join(row)} |" for row in table]
    return "\n".join(lines) + "\n"
