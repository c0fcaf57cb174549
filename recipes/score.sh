#!/usr/bin/env bash
# Score a model on a treebank's test set with the official tools (pip install udtools): from
# gold words, and from raw text. Without a *test.txt, the raw text is the "# text" lines, joined
# by spaces, with a blank line at each "# newpar" or "# newdoc".
source "$(dirname "$0")/common.sh"
model=${1:?usage: recipes/score.sh MODEL TREEBANK_FOLDER LANGUAGE}
gold=$(data_file "${2:?name the treebank folder}" test.conllu)
language=${3:?name the language, such as en}
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

gzip -cdf "$gold" >"$work/gold.conllu"
if text=$(data_file "$2" test.txt 2>/dev/null); then
    gzip -cdf "$text"
else
    awk '/^# new(par|doc)/ { printf "\n\n" } sub(/^# text *= */, "") { printf "%s ", $0 }' \
        "$work/gold.conllu"
fi >"$work/raw.txt"
# Only ID, FORM and MISC reach the parser, so that no gold cell can pass through.
awk -F '\t' -v OFS='\t' '$1 ~ /^[0-9]+\./ { next } NF == 10 { for (i = 3; i < 10; i++) $i = "_" } 1' \
    "$work/gold.conllu" >"$work/words.conllu"

for input in words.conllu raw.txt; do
    echo "== from $input"
    twinarc parse --model "$model" "$work/$input" -o "$work/system.conllu"
    udeval --verbose "$work/gold.conllu" "$work/system.conllu"
    udvalidate --lang "$language" --level 2 "$work/system.conllu"
done
