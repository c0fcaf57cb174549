#!/usr/bin/env bash
# Train en-large, the segmenter and the two students, and put them in packs/ and the package.
# Rerun it to resume. recipes/README.md says where the data comes from.
source "$(dirname "$0")/common.sh"
usage="usage: recipes/en.sh EWT_FOLDER TEXT_FOLDER REDWOODS_FOLDER WORDNET_FOLDER [RUNS_FOLDER]"
data=${1:?$usage}
texts=${2:?$usage}
redwoods=${3:?$usage}
wordnet=${4:?$usage}
mkdir -p "${5:-runs/english}"
runs=$(cd "${5:-runs/english}" && pwd)
words=${WORDS:-0} # of the text, or 0 for all of it
start=${START:-$recipes/../src/twinarc/models} # holds en and en-fast, as prune.sh's runs do
english=$recipes/english
train=$(data_file "$data" train.conllu)
dev=$(data_file "$data" dev.conllu)
test=$(data_file "$data" test.conllu)
common=(--train "$train" --dev "$dev" --resume)
lexicon=(--set "lemmas.lexicon=$runs/wordnet.tsv")

finish() {
    python "$english/segmenter_swap.py" "$1" "$runs/segmenter/trained" "$runs/finished/$2" \
        --dictionary "$runs/dictionary.json" --dev "$dev" --test "$test"
}

made "$runs/wordnet.tsv" python "$english/wordnet.py" "$wordnet"
made "$runs/dictionary.json" python "$english/dictionary.py" "$train" --lexicon "$runs/wordnet.tsv"
made "$runs/variants.conllu" python "$english/variants.py" "$train" --lexicon "$runs/wordnet.tsv"
ANNOTATED="${ANNOTATED:-} $runs/variants.conllu" \
    "$english/segmenter.sh" "$start/en" "$runs/segmenter" "$data" "$redwoods" "$texts"
twinarc train "${common[@]}" "${lexicon[@]}" --out "$runs/large" --config "$english/large.toml"
teacher=$runs/finished/en-large
[ -f "$teacher/model.json" ] || finish "$runs/large" en-large

made "$runs/text.txt" python "$english/sample.py" "$texts"/*.txt.gz --words "$words"
made "$runs/text.conllu" twinarc parse --model "$teacher" --input paragraphs "$runs/text.txt"
[ -f "$runs/dm/test.mrp" ] || python "$recipes/semantic/redwoods.py" "$redwoods" "$runs/dm"
made "$runs/redwoods.conllu" twinarc parse --model "$teacher" "$runs/dm/train.mrp"
made "$runs/headlines.conllu" python "$english/everyday.py" "$texts"/*.txt.gz \
    --model "$teacher" --treebank "$train" --lexicon "$runs/wordnet.tsv"

for name in ${STUDENTS:-en en-fast}; do
    twinarc distill "$runs"/{text,redwoods,headlines,headlines,variants}.conllu \
        "${common[@]}" "${lexicon[@]}" \
        --labelled-by en-large --config "$english/student.toml" --set card.name="$name" \
        --init "$start/$name" --out "$runs/$name"
    finish "$runs/$name" "$name"
done

for name in ${STUDENTS:-en en-fast}; do
    rm -rf "$recipes/../src/twinarc/models/$name"
    cp -r "$runs/finished/$name" "$recipes/../src/twinarc/models/$name"
done
rm -rf "$recipes/../packs/en-large"
twinarc package "$teacher" --source -o "$recipes/../packs"
