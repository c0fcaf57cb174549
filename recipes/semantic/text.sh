#!/usr/bin/env bash
# Print the text that is labelled for one framework: news and the sources closest to its corpus
# whole, and a sample of the rest. No line shares eight words in a row with the HELD_OUT graphs,
# but a shorter sentence of theirs may occur.
source "$(dirname "$0")/../common.sh"
usage="usage: recipes/semantic/text.sh dm|psd|ucca TEXT_FOLDER HELD_OUT..."
framework=${1:?$usage}
texts=${2:?$usage}
shift 2

case $framework in
dm) closest=" ntrex onestop " words=250000 ;;
psd) closest=" ntrex onestop fiction " words=150000 ;;
ucca) closest=" ntrex gap squad " words=200000 ;;
esac
whole=() rest=()
for file in "$texts"/*.txt.gz; do
    if [[ $closest == *" $(basename "$file" .txt.gz) "* ]]; then whole+=("$file"); else rest+=("$file"); fi
done

{
    for file in "${whole[@]}"; do gzip -dc "$file"; done
    python "$recipes/english/sample.py" "${rest[@]}" --words "$words" --power 0.25
} | python "$recipes/semantic/unseen.py" "$@"
