#!/usr/bin/env bash
# Train and score a model of French, Vietnamese or Chinese alone.
# The data is UD 2.16, from https://universaldependencies.org/#download
source "$(dirname "$0")/common.sh"
language=${1:?usage: recipes/languages.sh fr|vi|zh TREEBANK_FOLDER [RUN_FOLDER]}
data=${2:?name the treebank folder}
run=${3:-runs/$language}
dev=$(data_file "$data" dev.conllu)

case $language in
fr) train=$(data_file "$data" train.conllu) settings=() ;;              # French-Sequoia
vi) train=$(data_file "$data" train.conllu) settings=(--set training.epochs=6) ;; # Vietnamese-VTB
zh) # Chinese-GSDSimp, as a check only: it learns from dev, so dev cannot choose an epoch.
    train=$dev settings=(--set training.epochs=6 --set training.keep=last) ;;
*) echo "no recipe for $language: choose fr, vi or zh" >&2 && exit 2 ;;
esac

twinarc train --train "$train" --dev "$dev" --out "$run" --resume ${settings[@]+"${settings[@]}"}
"$recipes/score.sh" "$run" "$data" "$language"
