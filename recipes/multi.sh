#!/usr/bin/env bash
# Train the pack multi, and put it in packs/. Rerun it to resume. UD and MORE hold a folder for each
# treebank, TEXT has LANGUAGE.txt.gz, and START is the model to continue from.
source "$(dirname "$0")/common.sh"
usage="usage: START=MODEL recipes/multi.sh UD MORE TEXT [RUNS_FOLDER]"
ud=${1:?$usage} more=${2:?$usage} text=${3:?$usage} start=${START:?$usage}
runs=${4:-runs/multi}
multi=$recipes/multi
data=$runs/data
# it_open joins the open Italian treebanks, which a release has apart.
treebanks=${TREEBANKS:-ar_pud cs_cac da_ddt de_gsd el_gud en_ewt es_gsd fa_seraji fi_tdt fr_gsd \
he_iahltwiki hi_pud hr_set id_gsd it_open ja_gsd ko_gsd nl_alpino no_bokmaal pl_pud pt_bosque \
ro_rrt ru_gsd sk_snk sl_ssj sv_talbanken tr_boun uk_parlamint vi_vtb zh_gsdsimp}

if [ ! -d "$data" ]; then
    # shellcheck disable=SC2086
    python "$multi/gather.py" --folders "$ud" "$more" --text "$text" --out "$data.partial" \
        --names $treebanks
    mv "$data.partial" "$data"
fi
made "$runs/dictionaries.json" python "$multi/dictionaries.py" "$data/own"
twinarc train --train "$data/tokens" --out "$runs/segmenter" --resume \
    --config "$multi/segmenter.toml" --set segmenter.patterns="$multi/patterns.toml" \
    --set segmenter.word_list="$data/words/{language}.tsv" \
    --set segmenter.sentences="$data/sentences/{language}.txt"

twinarc train --init "$start" --train "$data/siblings" --out "$runs/siblings" --resume \
    --config "$multi/siblings.toml"
if [ ! -d "$data/everyday" ]; then
    twinarc export "$runs/siblings" --float32 --out "$runs/siblings-float32" --overwrite
    python "$multi/everyday.py" "$runs/siblings" "$data" "$data/everyday.partial"
    mv "$data/everyday.partial" "$data/everyday"
fi
twinarc train --init "$runs/siblings-float32" --train "$data/everyday" --out "$runs/everyday" \
    --resume --config "$multi/everyday.toml"

python "$multi/rehearsal.py" "$runs/segmenter" "$data/everyday" "$runs/rehearsal"
python "$multi/assemble.py" "$runs" "$runs/multi"
rm -rf "$recipes/../packs/multi"
twinarc package "$runs/multi" --source -o "$recipes/../packs"
