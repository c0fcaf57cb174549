#!/usr/bin/env bash
# Train the bundled model of DM and UCCA, and put it in the package. Rerun it to resume.
# The data folder holds the Redwoods profiles in redwoods/, and ucca-en-wiki/ (recipes/README.md).
source "$(dirname "$0")/common.sh"
usage="usage: [TEXT=FOLDER] [START=MODEL] recipes/en-semantic.sh DATA_FOLDER [RUNS_FOLDER]"
data=${1:?$usage}
runs=${2:-runs/semantic}
texts=${TEXT:-$data/../text}
semantic=$recipes/semantic
dm=$runs/dm
ucca=$data/ucca-en-wiki

[ -d "$texts" ] || { echo "$texts: no such folder. Name the teachers' text with TEXT=FOLDER." >&2; exit 1; }
[ -f "$dm/test.mrp" ] || python "$semantic/redwoods.py" "$data/redwoods" "$dm"

gold() { if [ "$1" = dm ]; then data_file "$dm" "$2.mrp"; else data_file "$ucca" "$2.mrp"; fi; }
devs=(--dev "$(gold dm dev)" --dev "$(gold ucca dev)")
corpora=(--train "$(gold dm train)" --train "$(gold ucca train)" "${devs[@]}")
held_out=("$(gold dm dev)" "$(gold dm test)" "$(gold ucca dev)" "$(gold ucca test)")
[ ! -f "$data/lpps/dm.mrp" ] || held_out+=("$data/lpps/dm.mrp")

teach() {
    local name=$1 epochs=$2
    made "$runs/$name.labelled.mrp" labelled "$name" "$epochs"
    made "$runs/$name.taught.mrp" gzip -dcf "$(gold "$name" train)" "$runs/$name.labelled.mrp"
}

labelled() {
    twinarc train --init "$recipes/../packs/en-large/twinarc_model_en_large" --resume \
        --config "$semantic/teacher.toml" --set training.epochs="$2" \
        --train "$(gold "$1" train)" --dev "$(gold "$1" dev)" --out "$runs/$1-teacher" >&2 &&
        "$semantic/label.sh" "$1" "$runs/$1-teacher" "$texts" "${held_out[@]}"
}

teach dm 2
teach ucca 4
[ -n "${START:-}" ] || twinarc train --init en --config "$semantic/en-semantic.toml" \
    "${corpora[@]}" --out "$runs/first" --resume
twinarc train --init "${START:-$runs/first}" --config "$semantic/taught.toml" "${devs[@]}" \
    --train "$runs/dm.taught.mrp" --train "$runs/ucca.taught.mrp" --out "$runs/taught" --resume
twinarc train --init "$runs/taught" --config "$semantic/continued.toml" "${corpora[@]}" \
    --out "$runs/model" --resume
twinarc export "$runs/model" --test "$(gold dm test)" --test "$(gold ucca test)" \
    --overwrite --out "$recipes/../src/twinarc/models/en-semantic"
