#!/usr/bin/env bash
# Does `twinarc select` choose better than chance? Fine-tune on its choice from the training set
# of UD_English-EWT 2.2, and on random choices of as many words, and compare them on dev.
# The gold trees stand in for an annotator: select never looks at them.
# It starts as a treebank builder does, with a small model that has seen few sentences and none
# of the pool. MODEL=en-fast starts from that instead, which has seen them all in a later release.
# The data is at https://universaldependencies.org/#download
source "$(dirname "$0")/common.sh"
data=${1:?usage: recipes/selection.sh EWT_2.2_FOLDER [RUN_FOLDER]}
run=${2:-runs/selection}
model=${MODEL:-$run/first}
every=${EVERY:-4}     # the pool is every 4th sentence of the training set; use 2, 4, 5 or 10
words=${WORDS:-4000}  # the budget for annotation
epochs=${EPOCHS:-4}
seeds=${SEEDS:-1 2 3} # each draws a random choice, and seeds both fine-tunings
mkdir -p "$run"

gzip -cdf "$(data_file "$data" dev.conllu)" >"$run/dev.conllu"
gzip -cdf "$(data_file "$data" train.conllu)" |
    awk -v RS= -v ORS='\n\n' -v every="$every" 'NR % every == 0' >"$run/pool.conllu"
# Training wants dev data, but keeps the last epoch here, so a few sentences will do.
awk -v RS= -v ORS='\n\n' 'NR % 200 == 0' "$run/dev.conllu" >"$run/watch.conllu"

if [ -z "${MODEL:-}" ]; then
    gzip -cdf "$(data_file "$data" train.conllu)" |
        awk -v RS= -v ORS='\n\n' 'NR % 20 == 1' >"$run/first.conllu"
    twinarc train --preset english --train "$run/first.conllu" --dev "$run/dev.conllu" \
        --out "$model" --resume --set 'tasks=["tags", "tree"]' --set encoder.layers=3 \
        --set training.epochs=10 --set training.batch_pieces=400 --set training.dev_share=0.1
fi
twinarc select "$run/pool.conllu" --words "$words" --model "$model" -o "$run/selected.conllu"

random_choice() {
    python - "$run/pool.conllu" "$words" "$1" <<'END'
import random, sys
import twinarc

sentences, room = twinarc.read(sys.argv[1]).sentences, int(sys.argv[2])
random.Random(int(sys.argv[3])).shuffle(sentences)
for sentence in sentences:
    if len(sentence.words) <= room:
        room -= len(sentence.words)
        sys.stdout.buffer.write(sentence.to_conllu().encode())
END
}

# The tags are predicted too, since gold ones would help the choice of relations.
parse_dev() {
    twinarc parse "$run/dev.conllu" --model "$1" --tasks tags,tree --quiet -o "$2"
}

fine_tune() {
    twinarc train --init "$model" --train "$1" --dev "$run/watch.conllu" --out "$2" --resume \
        --set 'tasks=["tags", "tree"]' --set training.keep=last \
        --set training.epochs="$epochs" --set seed="$3" >"$2.log" 2>&1 || { cat "$2.log"; exit 1; }
    parse_dev "$2" "$2.dev.conllu"
}

parse_dev "$model" "$run/before.dev.conllu"
echo "Before fine-tuning:"
twinarc evaluate "$run/dev.conllu" "$run/before.dev.conllu" | grep -E '^(Metric|UAS|LAS)'
for seed in $seeds; do
    random_choice "$seed" >"$run/random-$seed.conllu"
    fine_tune "$run/random-$seed.conllu" "$run/random-$seed" "$seed"
    fine_tune "$run/selected.conllu" "$run/selected-$seed" "$seed"
    echo "Seed $seed, where A is random and B is selected:"
    twinarc compare "$run/dev.conllu" "$run"/{random,selected}-"$seed".dev.conllu
done
