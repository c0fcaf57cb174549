"""Reading the manual: its examples, its commands and the names in its prose.

``python tests/support/manual.py > tests/promises/released-manual.md`` freezes them for a release.
"""

import re
import shlex
import sys
from dataclasses import dataclass
from pathlib import Path

_BLOCK = re.compile(r"^```(\w*)\n(.*?)^```\n", re.DOTALL | re.MULTILINE)
_CODE = re.compile(r"`([^`\n]+)`")
_PAGE_MARK = "# Page "
_FOR_DEVELOPERS = "architecture.md"  # it describes the source, which may change freely


@dataclass(frozen=True)
class Page:
    name: str
    text: str

    def __str__(self):
        return self.name

    def blocks(self, language):
        return [code for own, code in _BLOCK.findall(self.text) if own == language]

    def prose(self):
        return _BLOCK.sub("", self.text)

    def commands(self):
        """Each line of a console block that calls twinarc, with the output that is shown."""
        for block in self.blocks("console"):
            for entry in re.split(r"^\$ ", block.replace("\\\n", ""), flags=re.MULTILINE)[1:]:
                line, *shown = entry.splitlines()
                if calls := twinarc_calls(line):
                    yield Command(line, calls, shown)


@dataclass(frozen=True)
class Command:
    line: str
    calls: list[list[str]]
    shown: list[str]

    @property
    def stdin(self):
        return shlex.split(self.line)[1] + "\n" if self.line.startswith("echo ") else ""


def twinarc_calls(line):
    """The arguments of each call of twinarc in a shell's pipeline."""
    calls, current = [], None
    for word in shlex.split(line, comments=True) if "twinarc " in line else ():
        if word in ("|", ">", "<", "&&", "&"):
            current = None
        elif current is not None:
            current.append(word)
        elif word == "twinarc":
            calls.append(current := [])
    return calls


def code_spans(text):
    return _CODE.findall(text)


def current_pages(root):
    paths = [root / "README.md", *sorted(root.glob("docs/*.md"))]
    return [Page(p.name, p.read_text("utf-8")) for p in paths if p.name != _FOR_DEVELOPERS]


def frozen_pages(path):
    parts = path.read_text("utf-8").split(f"\n{_PAGE_MARK}")[1:]
    return [Page(*part.split("\n", 1)) for part in parts]


def freeze(pages):
    """The pages' examples, and the code in their prose and tables, with no other words."""
    yield "The examples and names of the released manual. tests/support/manual.py writes this."
    for page in pages:
        yield f"\n{_PAGE_MARK}{page.name}\n"
        for language in ("console", "python", "toml", "csv"):
            yield from (f"```{language}\n{code}```" for code in page.blocks(language))
        for line in page.prose().splitlines():
            if line.startswith("|---"):
                yield "|---|"
            elif line.startswith("|") and "`" in line:
                yield "| " + " | ".join(map(_only_code, line.split(" | ")))
            elif "`" in line:
                yield _only_code(line)


def _only_code(text):
    return " ".join(f"`{span}`" for span in code_spans(text))


if __name__ == "__main__":
    root = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).resolve().parents[2]
    print("\n".join(freeze(current_pages(root))))
