#!/usr/bin/env bash
# Type-checks and lints the code for Windows, on Linux. Nothing is linked or run, so the C parts are not compiled.
# The target's standard library comes from rustup if it has it, and else from conda-forge through micromamba.
set -euo pipefail
cd "$(dirname "$0")/.."
target=x86_64-pc-windows-msvc

if [ ! -d "$(rustc --print target-libdir --target $target)" ]; then
    version=$(rustc --version | cut -d' ' -f2)
    sysroot="${XDG_CACHE_HOME:-$HOME/.cache}/msmigrate/rust-std-$target-$version"
    [ -d "$sysroot/lib/rustlib/$target" ] ||
        micromamba create --yes --quiet --no-deps --prefix "$sysroot" --channel conda-forge "rust-std-$target=$version"
    export CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS="--sysroot $sysroot"
fi
# The build scripts of the C parts only need their archive to exist.
archiver="${CARGO_TARGET_DIR:-$PWD/target}/empty-archiver"
mkdir -p "$(dirname "$archiver")"
printf '#!/bin/sh\nfor word; do case $word in -out:*) : >"${word#-out:}" ;; esac; done\n' >"$archiver"
chmod +x "$archiver"
CC_x86_64_pc_windows_msvc=true CXX_x86_64_pc_windows_msvc=true AR_x86_64_pc_windows_msvc=$archiver \
    cargo clippy --locked --all-targets --target $target -- -D warnings
