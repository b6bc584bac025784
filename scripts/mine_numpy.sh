#!/usr/bin/env bash
# Makes the index of rules/numpy again, and runs that pack's examples. It needs python3.9.
# usage: mine_numpy.sh MSMIGRATE [--propose]      with --propose it also writes mined.toml, for review
set -euo pipefail
msmigrate=$(realpath "$1")
cd "$(dirname "$0")/.."
cache=${XDG_CACHE_HOME:-$HOME/.cache}/msmigrate/numpy

sources=()
interpreters=()
for release in 1.19.5 1.20.0 1.21.0 1.22.0 1.23.0 1.24.0 1.25.0; do
    environment=$cache/$release
    package=$environment/lib/python3.9/site-packages/numpy
    if [[ ! -d $package ]]; then
        PYENV_VERSION=3.9 python3.9 -m venv --without-pip "$environment"
        python3 -m pip --python "$environment/bin/python" install --quiet --no-compile "numpy==$release"
    fi
    sources+=("$package@$release")
    interpreters+=(--python "$release=$environment/bin/python")
done

options=(--index-only)
[[ ${2:-} == --propose ]] && options=()
rm -f rules/numpy/index.txt
"$msmigrate" mine "${sources[@]}" "${interpreters[@]}" "${options[@]}" --out rules/numpy
# The tools that build extensions are nearly half of the index, and no model uses them.
sed -i -E '/^numpy\.(distutils|f2py)\./d' rules/numpy/index.txt
"$msmigrate" rules test rules/numpy "${interpreters[@]}"
