#!/usr/bin/env bash
# With the same caches, data misses are within 10% of cachegrind's. SCALE=100 uses the inputs of the
# benchmark.
. "$SRCDIR/tests/support/simulated_programs.sh"
programs "${SCALE:-4}"

# near WHAT OURS THEIRS
near() {
    echo "$1: $2 against $3, $(calculate %+.1f "100 * $2 / $3 - 100")%"
    assert_between "$1" "$2" $(($3 * 9 / 10)) $(($3 * 11 / 10))
}

# cachegrind hides AVX-512, which changes the routines that the C library picks.
export GLIBC_TUNABLES=glibc.cpu.hwcaps=-AVX512F,-AVX512VL
for name in "${five[@]}"; do
    read -ra command <<<"${commands[$name]}"
    expect_status 0 "${cachegrind_with_model[@]}" "${command[@]}"
    expect_status 0 monster --simulate "${same_geometry[@]}" -I 0 -o run.csv \
        -e l1-misses,LLC-load-misses,LLC-store-misses -- "${command[@]}"
    near "level 1 misses of $name" "$(csv_sum run.csv l1-misses)" "$(cachegrind_sum D1mr D1mw)"
    near "last-level misses of $name" \
        $(($(csv_sum run.csv LLC-load-misses) + $(csv_sum run.csv LLC-store-misses))) "$(cachegrind_sum DLmr DLmw)"
done
