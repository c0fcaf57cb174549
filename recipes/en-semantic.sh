#!/usr/bin/env bash
# Train the bundled model of DM and UCCA, and put it in the package. Rerun it to resume.
# The data folder holds the Redwoods profiles in redwoods/, and ucca-en-wiki/ (recipes/README.md).
source "$(dirname "$0")/common.sh"
data=${1:?usage: recipes/en-semantic.sh DATA_FOLDER [RUNS_FOLDER]}
runs=${2:-runs/semantic}
dm=$runs/dm
ucca=$data/ucca-en-wiki

[ -f "$dm/test.mrp" ] || python "$recipes/semantic/redwoods.py" "$data/redwoods" "$dm"

corpora=(--train "$dm/train.mrp" --dev "$dm/dev.mrp")
corpora+=(--train "$(data_file "$ucca" train.mrp)" --dev "$(data_file "$ucca" dev.mrp)")

twinarc train --init en --config "$recipes/semantic/en-semantic.toml" "${corpora[@]}" \
    --out "$runs/first" --resume
twinarc train --init "$runs/first" --config "$recipes/semantic/continued.toml" "${corpora[@]}" \
    --out "$runs/model" --resume
twinarc export "$runs/model" --test "$dm/test.mrp" --test "$(data_file "$ucca" test.mrp)" \
    --overwrite --out "$recipes/../src/twinarc/models/en-semantic"
