# shellcheck shell=bash
# Our unwinder beside libdw's, on the same samples of distribution programs at 10 kHz.
. "$SRCDIR/tests/support/lib.sh"
need_perf

figure() { grep -oP "\b$2=\K\S+" "$1.out"; }
measure() {
    local name=$1
    shift
    have "$1" || { skip_part "$1 is not installed"; return; }
    for mode in compare alone; do
        "$BUILDDIR/tests/bench/unwind_check" $mode 10000 "$@" 2>err >"$mode.out" || fail "$(cat err)"
    done
    printf '%-8s %8s %9s%% %9s%% %7s%% %6s %7s %9s\n' "$name" "$(figure compare samples)" \
        "$(figure compare complete)" "$(figure compare identical)" "$(figure compare agree)" \
        "$(figure compare depth)" "$(figure alone us)" "$(figure compare libdw_us)"
}
printf '%-8s %8s %10s %10s %8s %6s %7s %9s\n' program samples complete identical agree depth us 'libdw us'
measure sqlite3 sqlite3 :memory: 'with recursive n(i) as (select 1 union all select i + 1 from n
    where i < 200000) select count(distinct hex(i * 7919 % 1000003)) from n'
cat "$SRCDIR"/libhpc/base/{text,number,escape,table}.c >big.c
measure cc1 gcc -O3 -D_GNU_SOURCE -I"$SRCDIR"/{libhpc,include} -S big.c
measure python3 /usr/bin/python3 -c 'import json, re
for i in range(12): re.findall(r"\d+", json.dumps(sorted({str(j): j for j in range(100000)})))'
measure node node -e 'let n = 0; for (let i = 0; i < 2e6; i++) n += JSON.stringify({i}).length'
# shellcheck disable=SC2016
measure perl perl -e 'my %h; $h{$_ % 50021} .= $_ for 1 .. 2000000'
head -c 1500000 "$(command -v perl)" >bytes
measure xz xz -6 -k -f --block-size=1M -T2 bytes
echo "targets: complete 98% or more, agree 99.9% or more, 3 us or less"
echo "(agree: identical, or libdw gave up early on the same frames)"
