#!/usr/bin/env bash
# Print one framework's graphs for some text, by a teacher. Each framework takes the sources
# closest to its corpus whole, and a sample of the rest. No line shares eight words in a row with
# the HELD_OUT graphs, but a shorter sentence of theirs may occur.
source "$(dirname "$0")/../common.sh"
usage="usage: recipes/semantic/label.sh dm|ucca TEACHER TEXT_FOLDER HELD_OUT..."
framework=${1:?$usage}
teacher=${2:?$usage}
texts=${3:?$usage}
shift 3

case $framework in
dm) closest=" ntrex onestop " words=250000 ;;
ucca) closest=" gap squad ntrex " words=200000 ;;
esac
whole=() rest=()
for file in "$texts"/*.txt.gz; do
    if [[ $closest == *" $(basename "$file" .txt.gz) "* ]]; then whole+=("$file"); else rest+=("$file"); fi
done

{
    for file in "${whole[@]}"; do gzip -dc "$file"; done
    python "$recipes/english/sample.py" "${rest[@]}" --words "$words" --power 0.25
} | python "$recipes/semantic/unseen.py" "$@" |
    twinarc parse --model "$teacher" --framework "$framework" --input paragraphs --threads 1
