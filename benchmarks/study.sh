#!/usr/bin/env bash
# The study of docs/reproduction.md.  usage: study.sh OUTPUT_FOLDER TRAINING_FILE...
set -euo pipefail
out=$1
shift
mkdir -p "$out"
rates=0,0.2,0.4,0.6,0.8
methods=slr-lsf-plus,slr-lsf,lr-lsf,slr-lsf-svm,llsf,lsml,mnecm,glocal,lrmml,jlcls,grople,glsfl-ldcm,lsf-ci,br,ml-knn

slrlsf cv "$@" --method $methods --rate $rates --tuning ranking -o "$out/methods.csv"

# LSML at the paper's settings. It has no ridge there, so that is still tuned.
slrlsf cv "$@" --method lsml --rate $rates --tuning ranking --lambda1 10 --lambda2 1e-5 --lambda3 1e-3 -o "$out/lsml.csv"

# One penalty at a time, with the other two held.
vary() {
    slrlsf cv "${@:5}" --method slr-lsf --rate 0.4 --lambda1 "$2" --lambda2 "$3" --lambda3 "$4" -o "$out/$1.csv"
}
vary lambda1 0.1,1,10,100 0.001 0.1 "$@"
vary lambda2 3 0,0.001,0.1,10 0.1 "$@"
vary lambda3 3 0.001 0.001,0.1,1,10 "$@"

slrlsf compare "$out/methods.csv" --control slr-lsf --html "$out/methods.html" --plot "$out"
for penalty in lambda1 lambda2 lambda3; do
    slrlsf compare "$out/$penalty.csv" --metric average_precision --plot "$out/$penalty"
done
