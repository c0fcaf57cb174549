#!/usr/bin/env bash
# Train the bundled model of DM, PSD and UCCA, and put it in the package. Rerun it to resume.
# DATA holds the Redwoods profiles in redwoods/, and ucca-en-wiki/ (recipes/README.md).
source "$(dirname "$0")/common.sh"
usage="usage: [START=MODEL] [DM_TEACHER=MODEL] recipes/en-semantic.sh DATA EWT GUM TEXT [RUNS], each a folder"
data=${1:?$usage}
ewt=${2:?$usage}
gum=${3:?$usage}
texts=${4:?$usage}
runs=${5:-runs/semantic}
semantic=$recipes/semantic
large=$recipes/../packs/en-large/twinarc_model_en_large

[ -f "$runs/dm/test.mrp" ] || python "$semantic/redwoods.py" "$data/redwoods" "$runs/dm"

corpus() {
    if [ "$1" = ucca ]; then data_file "$data/ucca-en-wiki" "$2.mrp"; else echo "$runs/$1/$2.mrp"; fi
}
held_out=("$(corpus dm dev)" "$(corpus dm test)" "$(corpus ucca dev)" "$(corpus ucca test)")
[ ! -f "$data/lpps/dm.mrp" ] || held_out+=("$data/lpps/dm.mrp")

projected() { python "$semantic/psd.py" "$1" --dm "$(corpus dm train)" -o -; }
mkdir -p "$runs/psd"
made "$runs/psd/trees.conllu" python "$recipes/english/with_gum.py" \
    "$(data_file "$ewt" train.conllu)" "$(data_file "$gum" train.conllu)"
made "$(corpus psd train)" projected "$runs/psd/trees.conllu"
made "$(corpus psd dev)" projected "$(data_file "$ewt" dev.conllu)"

text() { "$semantic/text.sh" "$1" "$texts" "${held_out[@]}"; }
parsed() { twinarc parse --input paragraphs --threads 1 "$@"; }
for name in dm psd ucca; do made "$runs/$name.txt" text $name; done
made "$runs/psd.conllu" parsed "$runs/psd.txt" --model "$large"
made "$runs/psd.labelled.mrp" projected "$runs/psd.conllu"

teacher() {
    twinarc train --init "$large" --config "$semantic/teacher.toml" --set training.epochs="$2" \
        --train "$(corpus "$1" train)" --dev "$(corpus "$1" dev)" --out "$runs/$1-teacher" --resume
}
[ -n "${DM_TEACHER:-}" ] || teacher dm 2
made "$runs/dm.labelled.mrp" parsed "$runs/dm.txt" --framework dm --model "${DM_TEACHER:-$runs/dm-teacher}"
teacher ucca 6
made "$runs/ucca.labelled.mrp" parsed "$runs/ucca.txt" --framework ucca --model "$runs/ucca-teacher"

devs=() corpora=() taught=()
for name in dm psd ucca; do
    made "$runs/$name.headlines.mrp" python "$semantic/headlines.py" "$runs/$name.labelled.mrp"
    made "$runs/$name.taught.mrp" gzip -dcf "$(corpus $name train)" "$runs/$name".{labelled,headlines}.mrp
    devs+=(--dev "$(corpus $name dev)")
    corpora+=(--train "$(corpus $name train)")
    taught+=(--train "$runs/$name.taught.mrp")
done

stage() { twinarc train --init "$1" --config "$semantic/$2.toml" --out "$runs/$2" --resume "${devs[@]}" "${@:3}"; }
[ -n "${START:-}" ] || stage en en-semantic "${corpora[@]}"
stage "${START:-$runs/en-semantic}" taught "${taught[@]}"
stage "$runs/taught" continued "${corpora[@]}"
last=$runs/continued
if [ -n "${START:-}" ]; then
    python "$recipes/average_encoder.py" "$last" "$START" 0.2 "$runs/mean"
    last=$runs/mean
fi
twinarc export "$last" --test "$(corpus dm test)" --test "$(corpus ucca test)" \
    --overwrite --out "$recipes/../src/twinarc/models/en-semantic"
