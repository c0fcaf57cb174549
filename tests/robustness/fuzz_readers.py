"""Coverage-guided fuzzing of every reader and writer, by hand: it is not one of the tests.

pip install atheris
PYTHONPATH=tests python tests/robustness/fuzz_readers.py -max_total_time=120
"""

import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["twinarc"]):
    from support import documents, readers

# Reading Parquet is all Arrow's compiled code, which the fuzzer cannot see into.
TARGETS = [(readers.check, kind, sample.encode()) for kind, sample in readers.SAMPLES.items()]
TARGETS += [(documents.check, *each) for each in documents.SAMPLES.items() if each[0] != "parquet"]

with tempfile.TemporaryDirectory() as folder:
    seeds, scratch = Path(folder, "seeds"), Path(folder, "input")
    seeds.mkdir()
    for number, (_, kind, sample) in enumerate(TARGETS):
        (seeds / str(kind)).write_bytes(bytes([number]) + sample)

    def one_input(data):
        if data:
            check, kind, _ = TARGETS[data[0] % len(TARGETS)]
            check(kind, data[1:], scratch)

    atheris.Setup([*sys.argv, str(seeds)], one_input)
    atheris.Fuzz()
