#!/usr/bin/env bash
# Random instruction sequences give the same registers, flags, memory and faults as natively.
# SEED and SEEDS choose others.
. "$SRCDIR/tests/support/lib.sh"
run=("$BUILDDIR/tests/simulator/random_code" "${SEED:-1}" "${SEEDS:-150}")

"${run[@]}" >native
assert_equal "the different digests" "$(cut -d' ' -f2 native | sort -u | wc -l)" "${SEEDS:-150}"
for options in '-e instructions,loads,fp-operations' '-e branch-misses' '-e l1-misses' \
    '-e cycles,memory-write-bytes' '-e instructions --every 100003:instructions'; do
    # shellcheck disable=SC2086
    expect_status 0 monster --simulate $options -o run.csv -- "${run[@]}"
    assert_equal "the seeds that differ with $options" "$(sort native out | uniq -u)" ""
done
