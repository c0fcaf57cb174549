#!/usr/bin/env bash
# Train the bundled models and put them in the package. Rerun it to resume.
# recipes/README.md says where the treebank and the text come from.
source "$(dirname "$0")/common.sh"
usage="usage: recipes/en.sh EWT_FOLDER TEXT_FOLDER [RUNS_FOLDER]"
data=${1:?$usage}
texts=${2:?$usage}
runs=${3:-runs/english}
words=${WORDS:-500000} # of the text; more take longer and teach more
english=$recipes/english
train=$(data_file "$data" train.conllu)
dev=$(data_file "$data" dev.conllu)
test=$(data_file "$data" test.conllu)
common=(--train "$train" --dev "$dev" --resume)

twinarc train "${common[@]}" --out "$runs/assistant" \
    --preset english --config "$english/assistant.toml"
twinarc train "${common[@]}" --out "$runs/teacher" --config "$english/teacher.toml"

if [ ! -f "$runs/text.conllu" ]; then
    python "$english/sample.py" "$texts"/*.txt.gz --words "$words" >"$runs/text.txt"
    twinarc parse --model "$runs/assistant" --tasks tokens --input paragraphs "$runs/text.txt" \
        -o "$runs/text.conllu"
fi

# Distil, make a last pass on gold from the unquantised weights, and put the result in the package.
student() {
    local name=$1 run=$runs/$1
    shift
    twinarc distill "$runs/text.conllu" "${common[@]}" --out "$run/distilled" \
        --teacher "$runs/teacher" --labels "$runs/labels" --init "$runs/assistant" \
        --config "$english/student.toml" --set card.name="$name-distilled" "${@/#/--set=}"
    twinarc export "$run/distilled" --float32 --out "$run/float32" --overwrite
    twinarc train "${common[@]}" --out "$run/gold" --init "$run/float32" \
        --config "$english/last-pass.toml" --set card.name="$name"
    twinarc export "$run/gold" --test "$test" --overwrite \
        --out "$recipes/../src/twinarc/models/$name"
}

student en encoder.heads=8 encoder.feed_forward=1024 encoder.pieces_per_word=6 \
    tree.layers=2 graph.edge_width=96 graph.label_width=32 \
    training.epochs=2 training.encoder_rate=3e-4 training.rate=1.5e-3
student en-fast encoder.heads=4 encoder.feed_forward=256 encoder.pieces_per_word=5 \
    encoder.mixed_layers=2 tree.layers=1 tree.label_width=40 lemmas.width=64 \
    graph.edge_width=64 graph.label_width=24 \
    training.epochs=3 training.encoder_rate=5e-4 training.rate=2e-3
