#!/usr/bin/env bash
# The four comparisons of Na et al. (2019), run small with the same number of steps each, and
# scored on UCCA Wiki dev. The data folder holds ucca-en-wiki and ucca-en-ewt (recipes/README.md).
source "$(dirname "$0")/common.sh"
data=${1:?usage: recipes/ucca-comparisons.sh DATA_FOLDER [RUN_FOLDER [VARIANT...]]}
runs=${2:-runs/comparisons}
variants=("${@:3}")
[ $# -gt 2 ] || variants=(no-bert bert multi-level multi-task)
wiki_train=$(data_file "$data/ucca-en-wiki" train.mrp)
wiki_dev=$(data_file "$data/ucca-en-wiki" dev.mrp)
ewt_train=$(data_file "$data/ucca-en-ewt" train.mrp)
ewt_dev=$(data_file "$data/ucca-en-ewt" dev.mrp)

for variant in "${variants[@]}"; do
    options=(--train "wiki=$wiki_train" --dev "wiki=$wiki_dev")
    case $variant in
    no-bert) options+=(--set encoder.name=) ;;
    bert) ;;
    multi-level) options+=(--set graph.multi_level=true) ;;
    multi-task) options+=(--train "ewt=$ewt_train" --dev "ewt=$ewt_dev") ;;
    *) echo "no variant $variant" >&2 && exit 2 ;;
    esac
    echo "== $variant"
    twinarc train "${options[@]}" --out "$runs/$variant" --resume \
        --preset jbnu --config "$recipes/jbnu-small.toml"
    twinarc evaluate "$wiki_dev" --model "$runs/$variant" --framework wiki
done
