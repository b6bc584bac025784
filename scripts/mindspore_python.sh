#!/usr/bin/env bash
# Prints the path of a Python that has one MindSpore release, and installs it on first use. Each takes a few GB.
# usage: mindspore_python.sh 1.10|2.0|2.5|2.6|2.7|2.8|2.9|2.10
set -euo pipefail

program=python
case "${1:-}" in
    # PyPI has only the GPU build. It runs on a CPU if it finds NVIDIA's runtime library and is told the device.
    1.10)
        python=3.9 program=python-on-cpu
        packages=(mindspore-gpu==1.10.0 nvidia-cuda-runtime-cu11 'numpy<1.24' 'pillow<10' 'protobuf<4')
        ;;
    2.0) python=3.9 packages=(mindspore==2.0.0 'numpy<1.24' 'pillow<10' 'protobuf<4') ;;
    # PyPI no longer has 2.1 to 2.6, so nightly builds stand in.
    2.5) python=3.9 packages=(mindspore-dev==2.5.0.dev20250202) ;;
    2.6) python=3.9 packages=(mindspore-dev==2.6.0.dev20250323) ;;
    2.7) python=3.11 packages=(mindspore==2.7.2 'numpy<2') ;;
    2.8 | 2.9 | 2.10) python=3.11 packages=("mindspore==$1.0" 'numpy<2') ;;
    *)
        echo "usage: $0 1.10|2.0|2.5|2.6|2.7|2.8|2.9|2.10" >&2
        exit 2
        ;;
esac

venv="${XDG_CACHE_HOME:-$HOME/.cache}/mindspore-envs/ms$1"
if [ ! -e "$venv/ready" ]; then
    PYENV_VERSION=$python "python$python" -m venv --clear "$venv" >&2
    "$venv/bin/python" -m pip install --quiet --disable-pip-version-check --no-compile setuptools "${packages[@]}" >&2
    if [ "$1" = 1.10 ]; then
        site=$venv/lib/python$python/site-packages
        echo 'set_context(device_target="CPU")' >>"$site/mindspore/__init__.py"
        cat >"$venv/bin/$program" <<END
#!/bin/sh
LD_LIBRARY_PATH="$site/nvidia/cuda_runtime/lib" exec "$venv/bin/python" "\$@"
END
        chmod +x "$venv/bin/$program"
    fi
    touch "$venv/ready"
fi
echo "$venv/bin/$program"
