#!/usr/bin/env bash
# Migrates corpus/pinned to 2.10, installs its requirements into a fresh environment, and runs it. It needs python3.11.
# usage: check_pinned.sh MSMIGRATE
set -euo pipefail
msmigrate=$(realpath "$1")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp -r "$(dirname "$0")/../corpus/pinned" "$scratch/project"
cd "$scratch/project"
cp train.py ../unmigrated.py

# Another Python is the user's to choose, so the image is all that is left.
"$msmigrate" --to 2.10 --format concise >../left || (($? == 1))
[[ $(cat ../left) == 'Dockerfile:1:'*'python>=3.10'* && $(wc -l <../left) == 1 ]] || { cat ../left && exit 1; }
grep -qxF 'RUN pip install mindspore==2.10.0 numpy==1.25.0' Dockerfile
PYENV_VERSION=3.11 python3.11 -m venv ../environment
python=../environment/bin/python
"$python" -m pip install --quiet --disable-pip-version-check --no-compile -r requirements.txt

if "$python" ../unmigrated.py >/dev/null 2>&1; then
    echo "FAIL the sample runs without its migration" && exit 1
fi
result=$("$python" train.py)
[[ $result == *"at 2: 7.0" ]] || { echo "FAIL the sample prints: $result" && exit 1; }
echo "ok   the sample installs and runs on the target"
