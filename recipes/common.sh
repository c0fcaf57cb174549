# Sourced by the recipes.
set -euo pipefail
recipes=$(dirname "${BASH_SOURCE[0]}")

# The one file in a folder whose name ends like this, gzipped or not: both
# "en_ewt-ud-dev.conllu" and "dev.conllu.gz" are found by "dev.conllu".
data_file() {
    for file in "$1"/*"$2" "$1"/*"$2".gz; do
        if [ -f "$file" ]; then
            printf '%s\n' "$file"
            return
        fi
    done
    echo "$1: no file whose name ends in $2 or $2.gz" >&2
    return 1
}

# Run a command, unless the file that takes its output is there already.
made() {
    local file=$1
    shift
    [ -f "$file" ] || { "$@" >"$file.partial" && mv "$file.partial" "$file"; }
}
