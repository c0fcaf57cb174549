#!/usr/bin/env bash
# Teach an English model's segmenter edited prose. segmenter_swap.py puts it in a model.
# Rerun it to resume. Further arguments, such as --set seed=2, go to `twinarc distill`.
source "$(dirname "$0")/../common.sh"
usage="usage: recipes/english/segmenter.sh MODEL RUNS_FOLDER EWT_FOLDER REDWOODS_FOLDER TEXT_FOLDER [...]"
model=${1:?$usage}
runs=${2:?$usage}
data=${3:?$usage}
redwoods=${4:?$usage}
texts=${5:?$usage}
english=$recipes/english

mkdir -p "$runs"
made "$runs/text.conllu" python "$english/segmenter_text.py" "${LABELLER:-$model}" "$redwoods" "$texts"

twinarc distill "$runs/text.conllu" --labelled-by "${LABELLER:-$model}" --init "$model" \
    --train "$(data_file "$data" train.conllu)" --dev "$(data_file "$data" dev.conllu)" \
    --out "$runs/trained" --resume --set tasks=tokens --set machine.threads=1 \
    --set segmenter.patterns="$english/segmenter.toml" --set segmenter.substitution=0.3 \
    --set segmenter.text_ratio=1.5 --set segmenter.epochs=5 --set segmenter.rate=2e-3 \
    --set segmenter.unmarked_cost=2.5 --set training.warmup_steps=100 --set training.keep=last "${@:6}"
