#!/usr/bin/env bash
# Train the bundled model of DM and UCCA, and put it in the package. Rerun it to resume.
# The data folder holds the Redwoods profiles in redwoods/, and ucca-en-wiki/ (recipes/README.md).
source "$(dirname "$0")/common.sh"
data=${1:?usage: recipes/en-semantic.sh DATA_FOLDER [RUNS_FOLDER]}
runs=${2:-runs/semantic}
dm=$runs/dm
ucca=$data/ucca-en-wiki

[ -f "$dm/test.mrp" ] || python "$recipes/semantic/redwoods.py" "$data/redwoods" "$dm"

twinarc train --init en --config "$recipes/semantic/en-semantic.toml" --out "$runs/model" --resume \
    --train "$dm/train.mrp" --dev "$dm/dev.mrp" \
    --train "$(data_file "$ucca" train.mrp)" --dev "$(data_file "$ucca" dev.mrp)"
twinarc export "$runs/model" --test "$dm/test.mrp" --test "$(data_file "$ucca" test.mrp)" \
    --overwrite --out "$recipes/../src/twinarc/models/en-semantic"
