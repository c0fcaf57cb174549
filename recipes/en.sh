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
            --dictionary "$runs/dictionary.json" --dev "$runs/dev.conllu" --test "$runs/test.conllu"
}

for name in ${STUDENTS:-en en-fast}; do
    shape=()
    [ "$name" != en-fast ] || shape=(--set training.reshape=true --set encoder.layers=5)
    learn "$runs"/{edited,sample,corpora,headlines,headlines,variants}.conllu "${lexicon[@]}" \
        --config "$english/student.toml" --set card.name="$name" "${shape[@]}" \
        --init "$start/$name" --out "$runs/$name"
    finish "$runs/$name" "$name"
done

learn "$runs"/{edited,corpora}.conllu --config "$english/entities.toml" --init "$large" --out "$runs/head"
[ -d "$runs/en-large" ] || python "$english/add_entities.py" "$large" "$runs/head" "$runs/en-large"
finish "$runs/en-large" en-large

for name in ${STUDENTS:-en en-fast}; do
    rm -rf "$recipes/../src/twinarc/models/$name"
    cp -r "$runs/finished/$name" "$recipes/../src/twinarc/models/$name"
done
rm -rf "$recipes/../packs/en-large"
twinarc package "$runs/finished/en-large" --source -o "$recipes/../packs"
