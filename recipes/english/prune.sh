#!/usr/bin/env bash
# Make the students' starting points from the pretrained encoder: train a MiniLM parser, prune it
# to the two shapes, and let each recover on text that the teacher labels. Rerun it to resume.
source "$(dirname "$0")/../common.sh"
usage="usage: recipes/english/prune.sh TEACHER EWT_FOLDER TEXT_FOLDER RUNS_FOLDER"
teacher=${1:?$usage}
data=${2:?$usage}
texts=${3:?$usage}
runs=${4:?$usage}
english=$recipes/english
common=(--train "$(data_file "$data" train.conllu)" --dev "$(data_file "$data" dev.conllu)" --resume)

twinarc train "${common[@]}" --out "$runs/assistant" \
    --preset english --config "$english/assistant.toml"
python "$english/sample.py" "$texts"/*.txt.gz --words 500000 >"$runs/text.txt"

prune() {
    local name=$1
    shift
    twinarc distill "$runs/text.txt" --input paragraphs "${common[@]}" --out "$runs/$name" \
        --teacher "$teacher" --labels "$runs/labels" --init "$runs/assistant" \
        --config "$english/pruned.toml" --set card.name="$name-pruned" "${@/#/--set=}"
}

prune en encoder.layers=5 encoder.heads=8 encoder.feed_forward=1024 encoder.pieces_per_word=6 \
    tree.layers=2 graph.edge_width=96 graph.label_width=32 \
    training.epochs=2 training.encoder_rate=3e-4 training.rate=1.5e-3
prune en-fast encoder.heads=4 encoder.feed_forward=256 encoder.pieces_per_word=5 \
    encoder.mixed_layers=2 tree.layers=1 tree.label_width=40 lemmas.width=64 \
    graph.edge_width=64 graph.label_width=24 \
    training.epochs=3 training.encoder_rate=5e-4 training.rate=2e-3
