#!/usr/bin/env bash
# Run the published comparison of graph parsers at a small size. Rerun it to resume.
# Further arguments go to `twinarc experiment`.
source "$(dirname "$0")/../common.sh"
usage="usage: recipes/semantic/comparison.sh DM_FOLDER UCCA_FOLDER RUNS_FOLDER [OPTION...]"
dm=${1:?$usage}
ucca=${2:?$usage}
runs=${3:?$usage}
shift 3

# With every fourth DM graph the two corpora are of a size. The grid takes a quarter of each.
mkdir -p "$runs/data/dm" "$runs/data/ucca-en-wiki"
made "$runs/data/dm/train.mrp" awk 'NR % 4 == 1' "$dm/train.mrp"
cp -f "$dm/dev.mrp" "$runs/data/dm"
cp -f "$(data_file "$ucca" train.mrp)" "$(data_file "$ucca" dev.mrp)" "$runs/data/ucca-en-wiki"

twinarc experiment "$recipes/grids/graphs-small.toml" --data "$runs/data" --out "$runs" "$@"
python "$recipes/semantic/ucca_tops.py" "$(data_file "$ucca" dev.mrp)" \
    "$runs"/runs/ucca/*/*/parsed.mrp.gz
