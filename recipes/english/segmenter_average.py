"""Give a segmenter's run the mean of its weights and an earlier run's, for `twinarc export`.

The run must continue the earlier one. Each forgets a few rare cases, and their mean forgets fewer.
"""

import argparse
from pathlib import Path

from safetensors import safe_open
from safetensors.numpy import load_file, save_file

WEIGHTS = "training/segmenter.safetensors"

if __name__ == "__main__":
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("earlier", type=Path)
    arguments.add_argument("run", type=Path, help="its weights are replaced")
    options = arguments.parse_args()
    earlier, own = load_file(options.earlier / WEIGHTS), load_file(options.run / WEIGHTS)
    with safe_open(options.run / WEIGHTS, "numpy") as file:
        metadata = file.metadata()
    mean = {name: (earlier[name] + weight) / 2 for name, weight in own.items()}
    save_file(mean, options.run / WEIGHTS, metadata)
