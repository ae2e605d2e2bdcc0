#!/usr/bin/env bash
# The study of docs/reproduction.md.  usage: study.sh OUTPUT_FOLDER TRAINING_FILE...
set -euo pipefail
out=$1
shift
mkdir -p "$out"

slrlsf cv "$@" --method slr-lsf-plus,slr-lsf,lr-lsf,slr-lsf-svm,lsml,llsf --rate 0,0.2,0.4,0.6,0.8 -o "$out/methods.csv"
slrlsf compare "$out/methods.csv" --html "$out/methods.html" --plot "$out"

# One penalty at a time, with the other two held.
vary() {
    slrlsf cv "${@:5}" --method slr-lsf --rate 0.4 --lambda1 "$2" --lambda2 "$3" --lambda3 "$4" -o "$out/$1.csv"
    slrlsf compare "$out/$1.csv" --metric average_precision --plot "$out/$1"
}
vary lambda1 0.1,1,10,100 0.001 0.1 "$@"
vary lambda2 3 0,0.001,0.1,10 0.1 "$@"
vary lambda3 3 0.001 0.001,0.1,1,10 "$@"
