#!/usr/bin/env bash
# The preloaded presets beside heaptrack and uftrace. Each time is the best of three, in seconds.
. "$SRCDIR/tests/support/lib.sh"
need heaptrack uftrace /usr/bin/python3

best() {
    local start
    for _ in 1 2 3; do
        rm -rf uftrace.data* heap.*
        start=$EPOCHREALTIME
        "$@" >/dev/null 2>&1
        echo "$start $EPOCHREALTIME"
    done | awk '{ t = $2 - $1; if (NR == 1 || t < least) least = t } END { print least }'
}

export PYTHONMALLOC=malloc
python=(/usr/bin/python3 -c 'for n in range(10): {str(i): [i, (i, str(i))] for i in range(50000)}')
awk -v alone="$(best "${python[@]}")" -v peer="$(best heaptrack -o heap "${python[@]}")" \
    -v ours="$(best shikari record --preset allocations -- "${python[@]}")" 'BEGIN {
    printf "python3: alone %.2f s, allocations %.2f s, heaptrack %.2f s\n", alone, ours, peer
    printf "  overhead: %.2f of heaptrack'\''s (target: 0.5)\n", (ours - alone) / (peer - alone) }'

# The run with one call takes each tool's start and end out of the figure.
per_call() {
    awk -v long="$(best "$@" "$WORKLOADS/probed_calls" 32)" -v short="$(best "$@" "$WORKLOADS/probed_calls" 1)" \
        'BEGIN { printf "%.0f", (long - short) * 1e9 / 7049155 }'
}
echo "fib(32), ns a call: alone $(per_call env), calls $(per_call shikari record --preset calls --)," \
    "uftrace $(per_call uftrace record --no-libcall) (target: under uftrace)"

# What --at and --addresses take of the file.
shikari record -q --preset allocations -- "${python[@]}"
shikari record -q --preset allocations --addresses -o addresses.data -- "${python[@]}"
echo "python3: $(wc -c <shikari.data) bytes of recording; with --addresses $(wc -c <addresses.data)," \
    "in $(best shikari record --preset allocations --addresses -- "${python[@]}") s"
