#!/usr/bin/env bash
# abi-check [--update] LIBRARY: compares the library with the released interface, or records it.
set -euo pipefail
shopt -s inherit_errexit

baseline=$SRCDIR/tests/fixtures/libhpc.abi
describe() {
    abidw --headers-dir "$SRCDIR/include/hpc" --drop-private-types --drop-undefined-syms \
        --no-corpus-path --no-comp-dir-path --no-show-locs --no-architecture --no-elf-needed \
        --short-locs --exported-interfaces-only "$1"
}

layout() {
    awk -f "$SRCDIR/tests/package/abi_layout.awk" "$SRCDIR"/include/hpc/*.h |
        $CC -I"$SRCDIR/include" -x c - -o abi-layout
    ./abi-layout | LC_ALL=C sort
    rm abi-layout
}

if [[ $1 == --update ]]; then
    fields=$(layout)
    echo "$fields" >"${baseline%.abi}.layout"
    describe "$2" >"$baseline"
    exit
fi
describe "$1" >libhpc.abi
grep -q '<function-decl' libhpc.abi || { echo "abi-check: build the library with -g" >&2; exit 1; }
abidiff --no-added-syms --harmless --suppressions "$SRCDIR/tests/fixtures/libhpc.abignore" \
    "$baseline" libhpc.abi
changed=$(layout | LC_ALL=C comm -13 - "${baseline%.abi}.layout")
[[ -z $changed ]] || { printf 'abi-check: no longer as released:\n%s\n' "$changed" >&2; exit 1; }
echo "PASS: the interface holds all that was released"
