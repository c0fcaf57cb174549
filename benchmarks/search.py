"""Words searched in a second of processor time, reading the file included.

python benchmarks/search.py TREEBANK.conllu
"""

import sys
import time

from twinarc.formats.files import TextFile
from twinarc.formats.treebanks import read_treebank
from twinarc.query import Query, search

REQUESTS = [
    'pattern { V [lemma="give"]; V -[obj]-> O }',
    "pattern { V [upos=VERB]; V -[obj]-> O; O << V } without { V -[nsubj]-> S }",
    'pattern { X [form=re".*ing", VerbForm=Ger|Part] }',
    "pattern { A [upos=ADJ]; N [upos=NOUN]; A < N }",
    "pattern { V -[nsubj]-> S; V -[obj]-> O } with { O -[det]-> D }",
    "pattern { X -[^punct]-> Y }",
]


def main(path: str) -> None:
    start = time.process_time()
    words = sum(len(sentence.words) for sentence in read_treebank(TextFile(path)))
    print(
        f"{words / (time.process_time() - start):9,.0f} words/s  only reading, as twinarc.read does"
    )
    for query in (Query(request, graph="basic") for request in REQUESTS):
        start = time.process_time()
        count = sum(1 for _ in search(query, path))
        rate = words / (time.process_time() - start)
        print(f"{rate:9,.0f} words/s  {count:7,} matches  {query.text}")


if __name__ == "__main__":
    main(*sys.argv[1:])
