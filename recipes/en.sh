#!/usr/bin/env bash
# Train en-large, the segmenter and the two students, and put them in packs/ and the package.
# Rerun it to resume. recipes/README.md says where the data comes from.
source "$(dirname "$0")/common.sh"
usage="usage: recipes/en.sh EWT GUM TEXT ENTITIES REDWOODS WORDNET [RUNS], each a folder"
data=${1:?$usage}
gum=$(data_file "${2:?$usage}" train.conllu)
texts=${3:?$usage}
entities=${4:?$usage}
redwoods=${5:?$usage}
wordnet=${6:?$usage}
mkdir -p "${7:-runs/english}"
runs=$(cd "${7:-runs/english}" && pwd)
start=${START:-$recipes/../src/twinarc/models} # holds en and en-fast, as prune.sh's runs do
large=${LARGE:-$runs/large}                    # an en-large that has no entities yet
english=$recipes/english
train=$(data_file "$data" train.conllu)
dev=$(data_file "$data" dev.conllu)
lexicon=(--set "lemmas.lexicon=$runs/wordnet.tsv")

made "$runs/wordnet.tsv" python "$english/wordnet.py" "$wordnet"
made "$runs/dictionary.json" python "$english/dictionary.py" "$train" --lexicon "$runs/wordnet.tsv"
made "$runs/variants.conllu" python "$english/variants.py" "$train" --lexicon "$runs/wordnet.tsv"
ANNOTATED="$gum $runs/variants.conllu" \
    "$english/segmenter.sh" "$start/en" "$runs/segmenter" "$data" "$redwoods" "$texts"

[ -n "${LARGE:-}" ] || twinarc train --train "$train" --dev "$dev" "${lexicon[@]}" \
    --config "$english/large.toml" --out "$large" --resume
made "$runs/trees.conllu" python "$english/with_gum.py" "$train" "$gum"
twinarc train --init "$large" --train "$runs/trees.conllu" --dev "$dev" "${lexicon[@]}" \
    --config "$english/teacher.toml" --out "$runs/teacher" --resume

"$english/labels.sh" "$runs/teacher" "$runs/segmenter/trained" "$texts" "$entities" "$runs"
made "$runs/headlines.conllu" python "$english/everyday.py" "$texts"/*.txt.gz \
    --model "$start/en" --treebank "$train" --lexicon "$runs/wordnet.tsv"
made "$runs/treebank.conllu" python "$english/label_entities.py" "$runs/trees.conllu"
for part in dev test; do
    made "$runs/$part.conllu" python "$english/universal_ner.py" \
        "$(data_file "$data" $part.conllu)" "$(data_file "$entities" $part.iob2)"
done

learn() {
    twinarc distill "$@" --train "$runs/treebank.conllu" --dev "$runs/dev.conllu" --resume \
        --labelled-by "en-large, tuned on GUM, and bert-base-NER"
}

finish() {
    [ -f "$runs/finished/$2/model.json" ] ||
        python "$english/segmenter_swap.py" "$1" "$runs/segmenter/trained" "$runs/finished/$2" \
            --dictionary "$runs/dictionary.json" --dev "$runs/dev.conllu" \
            --test "$runs/test.conllu" "${@:3}"
}

student=("${lexicon[@]}" --config "$english/student.toml")
text=("$runs"/{edited,sample,corpora,headlines,headlines,variants}.conllu)

learn "${text[@]}" "${student[@]}" --set card.name=en --init "$start/en" --out "$runs/en"
python "$recipes/average_encoder.py" "$runs/en" "$start/en" 0.3 "$runs/en-mean"
twinarc export "$runs/en-mean"
# The heads are fitted to the averaged encoder.
learn "$runs"/{sample,corpora}.conllu "${student[@]}" --set card.name=en \
    --set encoder.frozen=true --set encoder.piece_dropout=0 --set training.gold_repeats=1 \
    --set training.epoch_share=0.7 --set training.rate=1e-4 --set entities.rate=1e-3 \
    --set training.warmup_steps=20 --set augmentation.lower_case=0.08 \
    --set augmentation.headlines=0.1 --set augmentation.imperatives=0.03 \
    --init "$runs/en-mean" --out "$runs/en-refit"
finish "$runs/en-refit" en --settings-of "$runs/en"

learn "${text[@]}" "${student[@]}" --set card.name=en-fast --init "$start/en-fast" \
    --set training.reshape=true --set encoder.layers=5 --out "$runs/en-fast"
finish "$runs/en-fast" en-fast

learn "$runs"/{edited,corpora}.conllu --config "$english/entities.toml" --init "$large" --out "$runs/head"
[ -d "$runs/en-large" ] || python "$english/add_entities.py" "$large" "$runs/head" "$runs/en-large"
finish "$runs/en-large" en-large

for name in en en-fast; do
    rm -rf "$recipes/../src/twinarc/models/$name"
    cp -r "$runs/finished/$name" "$recipes/../src/twinarc/models/$name"
done
rm -rf "$recipes/../packs/en-large"
twinarc package "$runs/finished/en-large" --source -o "$recipes/../packs"
