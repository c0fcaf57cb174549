"""Where one core's time goes, from bytes to CoNLL-U, and how fast the int8 products run."""

import argparse
import json
import math
import tempfile
import time
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import onnx
from twinarc.columns import word_count

from twinarc import Sentence
from twinarc.arrays import Array
from twinarc.backends.onnx import OnnxBackend, onnxruntime, session_options
from twinarc.engine.loading import load_parser
from twinarc.formats.files import TextFile
from twinarc.formats.inputs import read_files
from twinarc.formats.records import Fields
from twinarc.jobs.collector import collect_rarely
from twinarc.model.folder import ModelFolder

PRODUCT = "MatMulIntegerToFloat"


class TimedBackend(OnnxBackend):
    def __init__(self, folder: ModelFolder) -> None:
        super().__init__(folder)
        self.seconds: Counter[str] = Counter()
        self.encoder_inputs: list[Mapping[str, Array]] = []

    def run(self, network: str, inputs: Mapping[str, Array]) -> Mapping[str, Array]:
        if network == "encoder":
            self.encoder_inputs.append(inputs)
        start = time.process_time()
        outputs = super().run(network, inputs)
        self.seconds[network] += time.process_time() - start
        return outputs


def products(model: bytes, inputs: list[Mapping[str, Array]]) -> list[tuple[int, float]]:
    """The multiply-adds and seconds of each int8 product, by ONNX Runtime's profiler."""
    with tempfile.TemporaryDirectory() as folder:
        options = session_options()
        options.enable_profiling, options.profile_file_prefix = True, f"{folder}/profile"
        session = onnxruntime.InferenceSession(model, options)
        for own in inputs:
            session.run(None, own)
        events = json.loads(Path(session.end_profiling()).read_text())

    def size(args: dict) -> int:
        (rows,), (result,) = (args[f"{s}_type_shape"][0].values() for s in ("input", "output"))
        return math.prod(rows) * result[-1]

    own = [event for event in events if event.get("args", {}).get("op_name") == PRODUCT]
    return [(size(event["args"]), event["dur"] / 1e6) for event in own]


def peak_rate(side: int = 1024) -> float:
    """Multiply-adds a second in the best of many large products."""
    model = onnx.parser.parse_model(f"""
        <ir_version: 8, opset_import: ["": 17, "com.microsoft": 1]>
        peak (uint8[{side}, {side}] a) => (float[{side}, {side}] y) <float one = {{1}}> {{
            y = com.microsoft.{PRODUCT}(a, b, one, one)
        }}""")
    a, b = np.random.default_rng(0).integers(64, size=(2, side, side))
    model.graph.initializer.append(onnx.numpy_helper.from_array(b.astype(np.int8), "b"))
    timed = products(model.SerializeToString(), [{"a": a.astype(np.uint8)}] * 50)
    return max(size / seconds for size, seconds in timed)


def stages(model: str, texts: list[Path]) -> tuple[dict[str, float], float]:
    """Microseconds for each word, and the rate of the encoder's products."""
    folder = ModelFolder.open(model)
    backend = TimedBackend(folder)
    parser = load_parser(folder, backend=backend, threads=1)
    parser("The first call builds some tables.")
    backend.seconds.clear()
    words, start = 0, time.process_time()
    read = read_files(list(map(TextFile, texts)), None, None, Fields())
    for item in parser._in_columns(read, None, {}):
        if isinstance(item, Sentence):
            item.to_conllu().encode()
            words += word_count(item)
    total = time.process_time() - start
    seconds = {**backend.seconds, "Python and NumPy": total - backend.seconds.total(), "all": total}
    sizes, times = zip(
        *products(folder.network_file("encoder").read_bytes(), backend.encoder_inputs), strict=True
    )
    seconds["of which, the encoder's products"] = sum(times)
    return {name: own / words * 1e6 for name, own in seconds.items()}, sum(sizes) / sum(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("texts", nargs="+", type=Path, help="raw text, such as EWT dev and test")
    parser.add_argument("--models", nargs="+", default=["en", "en-fast"])
    options = parser.parse_args()
    collect_rarely()  # as the command does

    costs, rates = zip(*(stages(model, options.texts) for model in options.models), strict=True)
    print("| µs a word |", " | ".join(options.models), "|\n|---|" + "--:|" * len(costs))
    for name in costs[0]:
        print(f"| {name} |", " | ".join(f"{own.get(name, 0):.0f}" for own in costs), "|")
    peak = peak_rate()
    print(f"\nA large product runs at {peak / 1e9:.0f} billion multiply-adds a second.")
    for model, rate in zip(options.models, rates, strict=True):
        print(f"{model}'s encoder: {rate / 1e9:.0f} billion, or {rate / peak:.0%} of that.")


if __name__ == "__main__":
    main()
