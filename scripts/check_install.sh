#!/usr/bin/env bash
# Installs the latest commit in each documented way, outside the checkout, and migrates a project with each.
# The two that pip installs also record a run on MindSpore 2.0, and verify it on 2.10.
# usage: check_install.sh [dev|release]      the cargo profile; dev is quicker
set -euo pipefail
source=$(cd "$(dirname "$0")/.." && pwd)
profile=${1:-dev}
export CARGO_TARGET_DIR="${CARGO_TARGET_DIR:-$source/target}" MATURIN_PEP517_ARGS="--profile $profile"
export PIP_QUIET=1 PIP_DISABLE_PIP_VERSION_CHECK=1
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
git init --quiet repository
git -C repository pull --quiet "$source" HEAD
url="file://$scratch/repository"

new_project() {
    rm -rf project && git init --quiet project
    printf 'import mindspore as ms\nms.set_context(device_target="CPU")\n' >project/train.py
}
migrated() {
    grep -qxF 'ms.set_device("CPU")' project/train.py
    echo "ok   $1"
}

old=$("$source/scripts/mindspore_python.sh" 2.0)
new=$("$source/scripts/mindspore_python.sh" 2.10)
# usage: verifies MSMIGRATE
verifies() {
    rm -rf training && cp -r repository/corpus/training training
    (
        cd training &&
            "$1" record --out run.rec -- "$old" train.py --steps 3 &&
            "$1" --from 2.0 --to 2.10 &&
            "$1" verify run.rec -- "$new" train.py --steps 3
    ) >log 2>&1 || { cat log && exit 1; }
    echo "ok   record and verify with it"
}

python3 -m venv tools && tools/bin/pip install maturin pre-commit
(cd repository && ../tools/bin/maturin build --quiet --profile "$profile" --out ../wheels)
python3 -m venv from-wheel && from-wheel/bin/pip install --no-index wheels/*.whl
new_project && from-wheel/bin/msmigrate --from 2.4 --to 2.5 project >/dev/null
migrated "the wheel $(basename wheels/*.whl)"
verifies "$scratch/from-wheel/bin/msmigrate"

python3 -m venv from-git && from-git/bin/pip install "git+$url"
new_project && from-git/bin/msmigrate --from 2.4 --to 2.5 project >/dev/null
migrated "pip install git+"
verifies "$scratch/from-git/bin/msmigrate"

cargo install --quiet --locked --profile "$profile" --git "$url" --root from-cargo
new_project && from-cargo/bin/msmigrate --from 2.4 --to 2.5 project >/dev/null
migrated "cargo install --git"

new_project
cat >project/.pre-commit-config.yaml <<CONFIG
repos:
  - repo: $url
    rev: $(git -C repository rev-parse HEAD)
    hooks:
      - {id: msmigrate, args: [--to, "2.5"]}
      - {id: msmigrate-check, args: [--to, "2.5"]}
CONFIG
hook() { (cd project && git add --all && PRE_COMMIT_HOME="$scratch/hooks" ../tools/bin/pre-commit run "$@"); }
if hook msmigrate-check >log || hook msmigrate >>log; then
    cat log && echo "a hook passed code that needs a fix" && exit 1
fi
hook >>log || { cat log && exit 1; }
migrated "pre-commit"
