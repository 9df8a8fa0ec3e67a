# shellcheck shell=bash
# At every instruction of real code, on both architectures: boundaries and branch targets agree
# with objdump, and lines and inlined functions with addr2line.
. "$SRCDIR/tests/support/lib.sh"
need python3

checked=0
# check PREFIX DISASSEMBLER SOURCE FLAG...
check() {
    local prefix=$1 disassembler=$2
    shift 2
    if ! have "${prefix}gcc" || ! grep -q "define HAVE_$disassembler" "$BUILDDIR/config.h"; then
        skip_part "needs ${prefix}gcc and $disassembler"
        return
    fi
    "${prefix}gcc" -g -D_GNU_SOURCE -shared -fPIC -I"$SRCDIR"/{.,libhpc,include} "$@" -o code.so
    python3 "$SRCDIR/tests/shikari/read/annotate/binutils.py" "$prefix" "$PWD/code.so"
    checked=$((checked + 1))
}
source=$SRCDIR/libhpc/base/text.c
check x86_64-linux-gnu- ZYDIS "$source" -O3 -march=skylake-avx512 -fcf-protection -Wl,-z,ibtplt
check aarch64-linux-gnu- CAPSTONE "$source" -O2 -mbranch-protection=standard
((checked)) || skip "no compiler and disassembler for either architecture"
