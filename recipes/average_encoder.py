"""Move a run's encoder back towards that of the model that it continued, for `twinarc export`.

Each has errors that the other lacks, and a weighted mean often has fewer than either.
"""

import argparse
import json
import shutil
from pathlib import Path

from safetensors.torch import load_file, save_file

from twinarc.model.folder import ModelFolder
from twinarc.nn.recovery import recovered_weights

WEIGHTS = "training/network.safetensors"
STATE = "training/network.state.safetensors"

if __name__ == "__main__":
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("run", type=Path)
    arguments.add_argument("earlier", type=ModelFolder.open, help="a model that it descends from")
    arguments.add_argument("share", type=float, help="the earlier model's, from 0 to 1")
    arguments.add_argument("out", type=Path, help="the changed copy of the run")
    options = arguments.parse_args()
    weights = load_file(options.run / WEIGHTS)
    for name, earlier in recovered_weights(options.earlier, "encoder").items():
        if (own := weights.get(f"encoder.{name}")) is not None:
            own.lerp_(earlier, options.share)
    shutil.copytree(options.run, options.out, dirs_exist_ok=True)
    save_file(weights, options.out / WEIGHTS)
    # The run's dev scores are not those of these weights, so the card must not show them.
    save_file({}, options.out / STATE, {"progress": json.dumps({"finished": True})})
