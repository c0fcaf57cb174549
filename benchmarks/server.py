"""twinarc serve under load, against twinarc parse on the same text and cores. Linux only.

Each client keeps a connection on loopback, and sends its next request as soon as it has a reply.
A request is one paragraph, or several up to --words. Replies are CoNLL-U, like the command's.
"""

import argparse
import asyncio
import itertools
import json
import re
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from speed import CORES, measure, read_text

TWINARC = Path(sys.executable).with_name("twinarc")
WORD_ROW = re.compile(rb"^\d+\t", re.M)
SAMPLES = 6


@dataclass
class Tally:
    words: int = 0
    errors: int = 0
    latencies: list[float] = field(default_factory=list)


def command_speed(corpus: Path, model: str, rounds: int) -> float:
    """Words a second in the best round, with the time for one short sentence taken off."""

    def parse(text: Path, out: Path) -> list[str | Path]:
        return [TWINARC, "parse", text, "-o", out, "--model", model, "--quiet"]

    short = corpus.with_name("short.txt")
    short.write_text("She gave me the book.\n")
    start, whole = (min(measure(parse, t, CORES) for _ in range(rounds)) for t in (short, corpus))
    words = len(WORD_ROW.findall(corpus.with_suffix(".out").read_bytes()))
    return words / (whole.seconds - start.seconds)


def requests(text: str, least_words: int) -> Iterator[bytes]:
    """Built in advance, so that the clients take little of the processor."""
    pending: list[str] = []
    paragraphs = re.split(r"\n\s*\n", text.strip())
    for number, paragraph in enumerate(paragraphs, 1):
        pending.append(paragraph)
        if sum(len(each.split()) for each in pending) >= least_words or number == len(paragraphs):
            body = json.dumps({"text": "\n\n".join(pending), "output": "conllu"}).encode()
            head = b"POST /parse HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n"
            yield head % len(body) + body
            pending.clear()


async def client(port: int, work: Iterator[bytes], until: float, tally: Tally) -> None:
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    try:
        while (sent := time.perf_counter()) < until:
            writer.write(next(work))
            head = await reader.readuntil(b"\r\n\r\n")
            body = await reader.readexactly(int(re.findall(rb"content-length: (\d+)", head)[0]))
            tally.latencies.append(time.perf_counter() - sent)
            if head.startswith(b"HTTP/1.1 200"):
                tally.words += len(WORD_ROW.findall(body))
            else:
                tally.errors += 1
    except (OSError, asyncio.IncompleteReadError):
        tally.errors += 1
    finally:
        writer.close()


def megabytes(pid: int) -> float:
    return int(re.findall(r"VmRSS:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) * 1024e-6


async def load(port: int, pid: int, work: list[bytes], clients: int, seconds: float) -> float:
    """Print what happened, and return the words a second."""
    tally, cycle, start = Tally(), itertools.cycle(work), time.perf_counter()
    running = asyncio.gather(*(client(port, cycle, start + seconds, tally) for _ in range(clients)))
    print("| After | Requests | Memory |\n|--:|--:|--:|")
    for sample in range(SAMPLES + 1):
        await asyncio.sleep(start + seconds * sample / SAMPLES - time.perf_counter())
        passed = time.perf_counter() - start
        print(f"| {passed:.0f} s | {len(tally.latencies):,} | {megabytes(pid):.0f} MB |")
    await running
    speed = tally.words / (time.perf_counter() - start)
    count, percentiles = len(tally.latencies), statistics.quantiles(tally.latencies, n=100)
    print(f"\n{count:,} requests of {tally.words / count:.0f} words, {tally.errors} errors")
    print(f"Latency: median {percentiles[49] * 1e3:.0f} ms, 99th {percentiles[98] * 1e3:.0f} ms")
    return speed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("texts", nargs="+", type=Path, help="raw text, such as EWT dev and test")
    parser.add_argument("--model", default="en")
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--words", type=int, default=1, help="the fewest words in a request")
    parser.add_argument("--rounds", type=int, default=3, help="of the command; the best counts")
    options = parser.parse_args()

    text = "\n\n".join(map(read_text, options.texts))
    with tempfile.TemporaryDirectory() as folder:
        corpus = Path(folder, "corpus.txt")
        corpus.write_text(text, "utf-8")
        command = command_speed(corpus, options.model, options.rounds)

    print(f"{options.clients} clients, on the same {len(CORES)} cores as the server\n")
    work = list(requests(text, options.words))
    serve = [TWINARC, "serve", "--port", "0", "--model", options.model]
    with subprocess.Popen(serve, stderr=subprocess.PIPE, text=True) as server:
        try:
            said = server.stderr.readline()
            port = int((re.findall(r"127\.0\.0\.1:(\d+)", said) or sys.exit(said))[0])
            threading.Thread(target=sys.stderr.writelines, args=[server.stderr]).start()
            served = asyncio.run(load(port, server.pid, work, options.clients, options.seconds))
        finally:
            server.terminate()
    print(f"Words a second: {served:,.0f}, {served / command:.2f}× the command's {command:,.0f}")


if __name__ == "__main__":
    main()
