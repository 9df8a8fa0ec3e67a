#!/usr/bin/env bash
# Four ranks under Open MPI, on shared memory and loopback: one profile and one table, by rank.
. "$SRCDIR/tests/support/lib.sh"
need mpirun.openmpi
need_perf

ranks() {
    mpirun.openmpi --allow-run-as-root --oversubscribe --bind-to none -np 4 --host localhost:4 \
        --mca btl self,vader --mca oob_tcp_if_include lo --mca plm isolated "$@" </dev/null
}

ranks shikari record -q -e page-faults -c 10 -o 'profile-%h-%r.data' -- ranked_pages
shikari merge "profile-$(uname -n)"-[0-3].data -o all.data
for rank in 0 1 2 3; do
    samples=$(shikari export -i all.data --format folded --weight samples --rank $rank --focus touch_pages |
        awk '{ sum += $NF } END { print sum }')
    assert_between "samples of rank $rank" "$samples" $((100 * rank + 95)) $((100 * rank + 105))
done
shikari report -i all.data --by rank --format csv >by-rank.csv
assert_equal "ranks, costliest first" "$(csv_column by-rank.csv rank | xargs)" "3 2 1 0"

HPC_EVENTS=page-faults HPC_OUTPUT='regions-%r.csv' ranks -x HPC_EVENTS -x HPC_OUTPUT \
    monster -e page-faults -o 'run-%r.json' -- ranked_pages
assert_between "faults in rank 2's region" "$(csv_sum regions-2.csv page-faults)" 3000 3015
monster show run-[0-3].json --format csv >spread.csv
assert_between "the most less the least" \
    "$(($(csv_sum spread.csv maximum) - $(csv_sum spread.csv minimum)))" 2950 3050
assert_has spread.csv 'imbalance'
