#!/usr/bin/env bash
# Compare two starts for a new language: a short run on other languages, and the plain encoder.
# DATA is the folder `own` that gather.py wrote, and TEST the new language's test file.
source "$(dirname "$0")/../common.sh"
usage="usage: recipes/multi/transfer.sh DATA TEST [RUNS_FOLDER]"
data=${1:?$usage}
test=${2:?$usage}
runs=${3:-runs/transfer}
new=${NEW:-vi_vtb}
common=(--resume --set tasks=tags,tree --threads 1)

others=()
for name in ${OTHERS:-de_gsd es_gsd id_gsd ru_gsd sv_talbanken zh_gsdsimp}; do
    others+=(--train "$data/$name")
done
twinarc train "${others[@]}" "${common[@]}" --preset multilingual --out "$runs/others" \
    --set training.epochs=1 --set training.epoch_share=0.6 --set training.dev_share=0.2

for schedule in 100:12 1000:4; do
    sentences=${schedule%:*}
    awk -v RS= -v ORS='\n\n' -v most="$sentences" 'NR <= most' "$data/$new/$new-ud-train.conllu" \
        >"$runs/$sentences.conllu"
    for start in plain init; do
        from=(--preset multilingual)
        [ $start = plain ] || from=(--init "$runs/others")
        twinarc train --train "$new=$runs/$sentences.conllu" --dev "$new=$data/$new/$new-ud-dev.conllu" \
            "${from[@]}" "${common[@]}" --out "$runs/$start-$sentences" \
            --set training.epochs="${schedule#*:}" --set training.batch_pieces=300 \
            --set training.encoder_rate=2e-4 --set training.rate=2e-3 \
            --set training.warmup_steps=20 --set training.dev_share=0.4
        echo "== $start, $sentences sentences"
        twinarc evaluate "$test" --model "$runs/$start-$sentences" --threads 1
    done
done
