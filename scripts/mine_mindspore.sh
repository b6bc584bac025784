#!/usr/bin/env bash
# Makes the index and the mined rules of rules/mindspore again. docs/rules.md says where each release comes from.
# usage: mine_mindspore.sh MSMIGRATE FOLDER
# FOLDER has an entry for each release, named by its number: `2.10.0.whl`, or a folder `1.8.1` that holds `mindspore`.
set -euo pipefail
msmigrate=${1:?name the msmigrate program} folder=${2:?name the folder of releases}
scripts=$(dirname "$0")

arguments=()
while read -r entry; do
    arguments+=("$folder/$entry@${entry%.whl}")
done < <(find "$folder" -mindepth 1 -maxdepth 1 -printf '%f\n' | sort --version-sort)
for release in 1.10 2.0 2.5 2.6 2.7 2.8 2.9 2.10; do
    python=$("$scripts/mindspore_python.sh" "$release")
    arguments+=(--python "$release=$python")
done

# Of the changes that only the examples show, the written rules have the better conditions.
exec "$msmigrate" mine "${arguments[@]}" --no-examples --out "$scripts/../rules/mindspore"
