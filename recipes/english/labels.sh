#!/usr/bin/env bash
# Label the students' text with trees, by a teacher, and with entities. Rerun it to resume.
# SEGMENTER cuts the text, and WORDS is the size of the sample that joins the edited prose.
source "$(dirname "$0")/../common.sh"
usage="usage: recipes/english/labels.sh TEACHER SEGMENTER TEXT_FOLDER ENTITIES_FOLDER RUNS_FOLDER"
teacher=${1:?$usage}
segmenter=${2:?$usage}
texts=${3:?$usage}
entities=${4:?$usage}
runs=${5:?$usage}
english=$recipes/english

parsed() {
    twinarc parse --model "$segmenter" --tasks tokens --input paragraphs "$1" |
        twinarc parse --model "$teacher" --input conllu --threads 1
}

# The two corpora have entities that people marked. Their other types are not ours.
marked_corpora() {
    gzip -dcf "$(data_file "$entities" wikigold.conll)" | sed -E 's/[BI]-MISC$/O/' |
        twinarc parse --model "$teacher" --input iob2 --output conllu --threads 1
    gzip -dcf "$(data_file "$entities" wnut17.conll)" |
        sed -E 's/-person$/-PER/; s/-location$/-LOC/; s/-(corporation|group)$/-ORG/' |
        sed -E 's/[BI]-(product|creative-work)$/O/' |
        twinarc parse --model "$teacher" --input iob2 --output conllu --threads 1
}

edited=() others=()
for file in "$texts"/*.txt.gz; do
    case $(basename "$file" .txt.gz) in
    ntrex | onestop | squad | gap) edited+=("$file") ;;
    *) others+=("$file") ;;
    esac
done
made "$runs/edited.txt" python "$english/sample.py" "${edited[@]}" --words 0
made "$runs/sample.txt" python "$english/sample.py" "${others[@]}" --words "${WORDS:-500000}"
for part in edited sample; do made "$runs/$part.trees.conllu" parsed "$runs/$part.txt"; done
for part in edited sample; do
    made "$runs/$part.conllu" python "$english/label_entities.py" "$runs/$part.trees.conllu" --lower 0.12
done
made "$runs/corpora.conllu" marked_corpora
