"""Coverage-guided fuzzing of every reader and writer, by hand: it is not one of the tests.

pip install atheris
PYTHONPATH=tests python tests/robustness/fuzz_readers.py -max_total_time=120
"""

import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["twinarc"]):
    from support.readers import SAMPLES, check

KINDS = list(SAMPLES)

with tempfile.TemporaryDirectory() as folder:
    seeds, scratch = Path(folder, "seeds"), Path(folder, "input")
    seeds.mkdir()
    for number, kind in enumerate(KINDS):
        (seeds / kind).write_bytes(bytes([number]) + SAMPLES[kind].encode())

    def one_input(data):
        if data:
            check(KINDS[data[0] % len(KINDS)], data[1:], scratch)

    atheris.Setup([*sys.argv, str(seeds)], one_input)
    atheris.Fuzz()
