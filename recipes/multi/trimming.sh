#!/usr/bin/env bash
# Train a short run of the default preset, and score it with its vocabulary trimmed and whole.
source "$(dirname "$0")/../common.sh"
data=${1:?usage: recipes/multi/trimming.sh TREEBANK_FOLDER [RUNS_FOLDER]}
runs=${2:-runs/trimming}

twinarc train --train "$(data_file "$data" train.conllu)" --dev "$(data_file "$data" dev.conllu)" \
    --out "$runs/trimmed" --resume --threads 1 --set training.epochs=1 --set segmenter.epochs=2 \
    --set training.batch_pieces=400 --set training.dev_share=0.2
# The same weights: only the run's list of kept pieces differs.
rm -rf "$runs/whole"
cp -r "$runs/trimmed" "$runs/whole"
python - "$runs/whole/training/run.json" <<'PYTHON'
import json, pathlib, sys

path = pathlib.Path(sys.argv[1])
path.write_text(json.dumps(json.loads(path.read_bytes()) | {"kept_pieces": None}))
PYTHON
twinarc export "$runs/whole"
for model in trimmed whole; do
    echo "== $model"
    twinarc evaluate "$(data_file "$data" test.conllu)" --model "$runs/$model" --threads 1
done
