#!/bin/bash
# Installs the programs that read shikari's exports in `make check-consumers`. Debian's packages go
# to the system (as root, or through sudo); the rest goes to $HPC_CONSUMERS.
set -euo pipefail

prefix=${HPC_CONSUMERS:-${XDG_CACHE_HOME:-$HOME/.cache}/libhpc/consumers}
debian=(chromium fonts-dejavu-core golang-go libdevel-nytprof-perl libxml2-utils llvm-19 tmux
    valgrind)
npm_packages=(@firefox-devtools/profiler-cli@0.10.0 playwright-core@1.64.1 typescript@5.9.3
    @eslint/js@10.0.1 eslint@10.17.0 prettier@3.10.3)

install_debian_packages() {
    local package missing=() as_root=()
    for package in "${debian[@]}"; do
        dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    ((EUID == 0)) || as_root=(sudo)
    echo "installing ${missing[*]}"
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "${missing[@]}"
}

# The Firefox Profiler's command line needs Node.js 24, which is newer than Debian's.
install_node() {
    local version
    version=$(node -p 'parseInt(process.versions.node)' 2>/dev/null) || version=0
    ((version < 24)) || return 0
    if ! command -v micromamba >/dev/null; then
        echo "$0: Node.js 24 is needed; install it, or micromamba to fetch it" >&2
        exit 1
    fi
    micromamba create -q -y -p "$prefix/node" -c conda-forge nodejs=24
}

# Python names its functions from 3.12 on, and 3.13 has another trampoline.
install_pythons() {
    local version
    for version in 3.12 3.13; do
        [[ -x $prefix/python$version/bin/python3 ]] || ! command -v micromamba >/dev/null ||
            micromamba create -q -y -p "$prefix/python$version" -c conda-forge "python=$version"
    done
}

mkdir -p "$prefix"
PATH=$prefix/node/bin:$PATH
install_debian_packages
install_node
install_pythons
npm ls --prefix "$prefix" "${npm_packages[@]}" --parseable 2>/dev/null |
    grep -c node_modules | grep -qx "${#npm_packages[@]}" ||
    npm install --prefix "$prefix" --no-audit --no-fund --save-exact "${npm_packages[@]}"
