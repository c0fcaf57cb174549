#!/usr/bin/env bash
# Teach an English model's segmenter edited prose. segmenter_swap.py puts it in a model.
# Rerun it to resume. Further arguments, such as --set seed=2, go to `twinarc distill`.
# ANNOTATED names more CoNLL-U to learn from: GUM's training file, and variants.py's output.
source "$(dirname "$0")/../common.sh"
usage="usage: recipes/english/segmenter.sh MODEL RUNS_FOLDER EWT_FOLDER REDWOODS_FOLDER TEXT_FOLDER [...]"
model=${1:?$usage}
runs=${2:?$usage}
data=${3:?$usage}
redwoods=${4:?$usage}
texts=${5:?$usage}
english=$recipes/english

mkdir -p "$runs"
read -ra annotated <<< "${ANNOTATED:-}"
made "$runs/text.conllu" python "$english/segmenter_text.py" "${LABELLER:-$model}" "$redwoods" "$texts" \
    --annotated "${annotated[@]}"

learn() {
    twinarc distill "$runs/text.conllu" --labelled-by "${LABELLER:-$model}" --init "$1" \
        --train "$(data_file "$data" train.conllu)" --dev "$(data_file "$data" dev.conllu)" \
        --out "$2" --resume --set tasks=tokens --set machine.threads=1 \
        --set segmenter.patterns="$english/segmenter.toml" --set segmenter.substitution=0.33 \
        --set segmenter.pattern_ratio=0.24 --set segmenter.text_ratio=1.1 --set segmenter.epochs=4 \
        --set segmenter.unmarked_cost=2.5 --set training.warmup_steps=100 --set training.keep=last "${@:3}"
}

[ -f "$runs/trained/model.json" ] && exit
learn "$model" "$runs/first" --set segmenter.rate=2e-3 "${@:6}"
learn "$runs/first" "$runs/second" --set segmenter.rate=1.5e-3 --set seed=2 "${@:6}"
rm -rf "$runs/mean"
cp -r "$runs/second" "$runs/mean"
python "$english/segmenter_average.py" "$runs/first" "$runs/mean"
twinarc export "$runs/mean" --out "$runs/trained"
