#!/usr/bin/env bash
# The simulator beside cachegrind, in CPU time. The five ways to run a program take turns, and each
# keeps its best of ROUNDS.
. "$SRCDIR/tests/support/simulated_programs.sh"
programs 100

model=instructions,loads,stores,branches,branch-misses,l1-misses,llc-misses,tlb-walks,cycles
declare -A ways=([native]=env
    [counts]='monster --simulate -I 0 -e instructions --'
    [their_counts]="${cachegrind[*]} --cache-sim=no --branch-sim=no"
    [model]="monster --simulate ${same_geometry[*]} -I 0 -e $model --"
    [their_model]="${cachegrind_with_model[*]}")

for name in ${ONLY:-${five[*]}}; do
    for ((round = 0; round < ${ROUNDS:-2}; round++)); do
        for way in native counts their_counts model their_model; do
            # shellcheck disable=SC2086
            measure ${ways[$way]} ${commands[$name]}
            echo "$name $way $seconds $megabytes"
        done
    done
done >runs
awk '!($1 in seen) { seen[$1]; names[++count] = $1 }
    !(($1, $2) in best) || $3 < best[$1, $2] { best[$1, $2] = $3; memory[$1, $2] = $4 }
    function row(name, a, b, c, d) {
        printf "%-9s counts %.2f times native, %4.1f times faster than cachegrind;", name, a, b
        printf " model %4.1f times native, %.2f times faster", c, d
    }
    END {
        for (i = 1; i <= count; i++) {
            n = names[i]
            r[1] = best[n, "counts"] / best[n, "native"]; r[2] = best[n, "their_counts"] / best[n, "counts"]
            r[3] = best[n, "model"] / best[n, "native"]; r[4] = best[n, "their_model"] / best[n, "model"]
            for (k in r) logs[k] += log(r[k]) / count
            row(n, r[1], r[2], r[3], r[4])
            printf "; %.2f s; MB: %d, %d, %d, cachegrind %d\n", best[n, "native"], memory[n, "native"],
                memory[n, "counts"], memory[n, "model"], memory[n, "their_model"]
        }
        row("mean", exp(logs[1]), exp(logs[2]), exp(logs[3]), exp(logs[4]))
        print " (targets: 2.5 at most, 10; 2.5)"
    }' runs

wall_ms() {
    for _ in {1..21}; do
        timed "$@" -- /bin/true 2>/dev/null
        echo "$elapsed_ns"
    done | median | awk '{ printf "%.1f", $1 / 1e6 }'
}
echo "true: $(wall_ms monster -I 0 -e user-time) ms under monster, $(wall_ms monster --simulate -I 0 -e instructions) with" \
    "counts, $(wall_ms monster --simulate -I 0 -e $model) with the model (target: 15 more at most)"
