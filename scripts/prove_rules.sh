#!/usr/bin/env bash
# Runs the examples of the built-in rules on real MindSpore releases. It needs python3.9 and python3.11.
# usage: prove_rules.sh [options of `msmigrate rules test`, such as --select ID]
set -euo pipefail
cd "$(dirname "$0")/.."

interpreters=()
for release in 1.10 2.0 2.5 2.7 2.10; do
    python=$(scripts/mindspore_python.sh "$release")
    interpreters+=(--python "$release=$python")
done
exec cargo run --quiet --locked -- rules test "${interpreters[@]}" --compatible-with 2.0 "$@"
