#!/usr/bin/env bash
# Does `twinarc select` choose better than chance? Fine-tune on its choice from the training set
# of UD_English-EWT 2.2, and on random choices of as many words, and compare them on dev.
# The gold trees stand in for an annotator: select never looks at them.
# The data is at https://universaldependencies.org/#download
source "$(dirname "$0")/common.sh"
data=${1:?usage: recipes/selection.sh EWT_2.2_FOLDER [RUN_FOLDER]}
run=${2:-runs/selection}
model=${MODEL:-en-fast}
every=${EVERY:-4}     # the pool is every 4th sentence of the training set; 1 takes them all
words=${WORDS:-4000}  # the budget for annotation
epochs=${EPOCHS:-4}
seeds=${SEEDS:-1 2 3} # each draws a random choice, and seeds both fine-tunings
mkdir -p "$run"

gzip -cdf "$(data_file "$data" dev.conllu)" >"$run/dev.conllu"
gzip -cdf "$(data_file "$data" train.conllu)" |
    awk -v RS= -v ORS='\n\n' -v every="$every" 'NR % every == 0' >"$run/pool.conllu"
# Training wants dev data, but keeps the last epoch here, so a few sentences will do.
awk -v RS= -v ORS='\n\n' 'NR % 200 == 0' "$run/dev.conllu" >"$run/watch.conllu"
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

parse_dev() {
    twinarc parse "$run/dev.conllu" --model "$1" --tasks tree --quiet -o "$2"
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
