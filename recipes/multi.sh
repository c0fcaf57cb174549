#!/usr/bin/env bash
# Train the pack multi, and put it in packs/. Rerun it to resume. UD_FOLDER holds a folder for each
# treebank, as a UD release does. Further arguments go to `twinarc train`.
source "$(dirname "$0")/common.sh"
ud=${1:?usage: recipes/multi.sh UD_FOLDER [RUNS_FOLDER] [--set KEY=VALUE...]}
runs=${2:-runs/multi}
multi=$recipes/multi
# it_open joins the open Italian treebanks, which a release has apart.
treebanks=${TREEBANKS:-cs_cac da_ddt de_gsd en_ewt es_gsd fi_tdt fr_gsd hr_set id_gsd it_open \
it_markit it_parlamint it_twittiro ja_gsd ko_gsd nl_alpino no_bokmaal pt_bosque ro_rrt ru_gsd \
sv_talbanken tr_boun vi_vtb zh_gsdsimp}

if [ ! -d "$runs/data" ]; then
    # shellcheck disable=SC2086
    python "$multi/gather.py" "$ud" "$runs/data.partial" $treebanks
    mv "$runs/data.partial" "$runs/data"
fi
twinarc train --train "$runs/data" --out "$runs/model" --resume --preset multilingual \
    --config "$multi/multi.toml" --set segmenter.patterns="$multi/segmenter.toml" "${@:3}"
rm -rf "$recipes/../packs/multi"
twinarc package "$runs/model" --source -o "$recipes/../packs"
