"""The table of tasks on the shared encoder, in the order in which they run."""

from __future__ import annotations

from typing import TypeAlias, get_args

from twinarc.tasks.base import UD
from twinarc.tasks.entities import EntityTask
from twinarc.tasks.graphs.bilexical import BilexicalTask
from twinarc.tasks.graphs.enhanced import EnhancedTask
from twinarc.tasks.graphs.ucca import UccaTask
from twinarc.tasks.lemmas.task import LemmaTask
from twinarc.tasks.tags import TagTask
from twinarc.tasks.tree.task import TreeTask

TreebankTask: TypeAlias = TagTask | LemmaTask | TreeTask | EnhancedTask
GraphTask: TypeAlias = UccaTask | BilexicalTask
Task: TypeAlias = TreebankTask | EntityTask | GraphTask

TREEBANK_TASKS: dict[str, type[TreebankTask]] = {
    kind.__struct_config__.tag: kind for kind in get_args(TreebankTask)
}
GRAPH_TASKS: dict[str | None, type[GraphTask]] = {
    kind.__struct_config__.tag: kind for kind in get_args(GraphTask)
}


def framework_of(task: Task) -> str:
    return task.framework if isinstance(task, GraphTask) else UD
