"""Speed and memory of parsing many short records, against the same text in one file."""

import argparse
import json
import os
import sys
import tempfile
from itertools import cycle, islice
from pathlib import Path

import twinarc


def cost(*arguments: object) -> tuple[float, int]:
    """The processor seconds and peak megabytes of one ``twinarc parse``."""
    command = [sys.executable, "-m", "twinarc", "parse", "-q", *map(str, arguments)]
    _, status, usage = os.wait4(os.posix_spawn(sys.executable, command, os.environ), 0)
    if status:
        sys.exit("twinarc parse failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss // 1024


def write_records(texts: list[str], count: int, path: Path) -> Path:
    with path.open("w", encoding="utf-8") as file:
        for number, text in enumerate(islice(cycle(texts), count)):
            print(json.dumps({"id": f"r{number}", "text": text}), file=file)
    return path


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("treebank", help="CoNLL-U, whose sentences become a record each")
    arguments.add_argument("--model", default="en-fast")
    arguments.add_argument("--threads", type=int, default=1)
    arguments.add_argument("--repeats", type=int, default=3)
    arguments.add_argument("--records", type=int, nargs="*", default=[5_000, 50_000])
    arguments.add_argument("--memory-tasks", default="tokens")
    given = arguments.parse_args()
    texts = [sentence.text for sentence in twinarc.read(given.treebank).sentences]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        options = ["--model", given.model, "--threads", given.threads, "-o", folder / "out.conllu"]
        files = [folder / "empty.txt", folder / "all.txt", folder / "all.jsonl"]
        files[0].touch()
        files[1].write_text("\n\n".join(texts), "utf-8")
        write_records(texts, len(texts), files[2])
        runs = [[cost(file, *options)[0] for file in files] for _ in range(given.repeats)]
        start_up, text, records = map(min, zip(*runs, strict=True))
        print(
            f"start-up {start_up:.2f} s, text {text:.2f} s, {len(texts):,} records {records:.2f} s"
        )
        print(f"speed of records against text: {(text - start_up) / (records - start_up):.2f}")
        for count in given.records:
            path = write_records(texts, count, folder / "many.jsonl")
            print(f"{count:,} records: {cost(path, *options, '--tasks', given.memory_tasks)[1]} MB")


if __name__ == "__main__":
    main()
