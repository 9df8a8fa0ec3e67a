# shellcheck shell=bash
# What the tests and benchmarks of shikari record share.
# shellcheck source=tests/support/lib.sh
. "$SRCDIR/tests/support/lib.sh"
need_perf

# weigh PATTERN WEIGHT [OPTION...]: the weight of the stacks that match, in their folded form.
weigh() {
    shikari export --format folded --weight "${@:2}" >stacks 2>stacks.err || (($? == 3)) ||
        fail "export failed: $(cat stacks.err)"
    sum_stacks "$1"
}
sum_stacks() {
    pattern=$1 awk '$0 ~ ENVIRON["pattern"] { sum += $NF } END { printf "%.0f\n", sum }' stacks
}

# weighs_at_least LEAST PATTERN WEIGHT [OPTION...]: for a recording that is still being made.
weighs_at_least() {
    sleep 0.2
    shikari export --format folded --weight "${@:3}" >stacks 2>stacks.err || case $? in
    3) ;;
    125) return 1 ;; # nothing is stored yet
    *) fail "export failed: $(cat stacks.err)" ;;
    esac
    (($(sum_stacks "$2") >= $1))
}

# whole_share [OPTION...]: the percentage of samples whose stack reaches its root.
whole_share() {
    awk -v cut="$(weigh '^\\[truncated\\]' samples "$@")" -v all="$(weigh . samples "$@")" \
        'BEGIN { printf "%.2f\n", 100 - 100 * cut / all }'
}

# in_background COMMAND...: sets $pid, and returns once the command has written "ready".
in_background() {
    rm -f ready
    "$@" >ready <&0 &
    pid=$!
    end_at_exit "$pid"
    wait_for grep -qs ready ready
}

# A query that keeps sqlite3 busy for a few seconds for each million rows.
sqlite_query() {
    echo "with recursive n(x) as (select 1 union all select x + 1 from n where x < $1)
          select count(*), max(t) from (select printf('%08x', x * 2654435761 % 4294967296) t
          from n order by t);"
}

# C that keeps cc1 -O2 busy for a few seconds for each hundred functions.
c_source() {
    local i
    for ((i = 0; i < $1; i++)); do
        echo "int f$i(int *a, int n) { int s = $i; for (int i = 0; i < n; i++)
              for (int j = 0; j < 8; j++) switch ((a[i] + j) % 5) { case 0: s += a[j] * $i; break;
              case 1: s ^= a[i + j]; break; case 2: a[j] = s / 7; break; default: s -= i; }
              return s; }"
    done
}

# calculate FORMAT EXPRESSION
calculate() { awk "BEGIN { printf \"$1\", $2 }"; }
median() { sort -g | awk '{ values[NR] = $1 } END { print values[int((NR + 1) / 2)] }'; }

# with_tracefs COMMAND...: the mount is seen by nothing else.
with_tracefs() {
    unshare -m sh -c '[ -d /sys/kernel/tracing/events ] || mount -t tracefs none /sys/kernel/tracing &&
        exec "$@"' sh "$@"
}
has_tracefs() { is_root && with_tracefs test -d /sys/kernel/tracing/events/sched 2>/dev/null; }
has_traceevent() { grep -q 'define HAVE_TRACEEVENT' "$BUILDDIR/config.h"; }

# values_of DETAIL [OPTION...]: those that the samples have, costliest first, a line each.
values_of() {
    shikari report --by "$@" --format csv >values.csv 2>values.err
    csv_column values.csv "$1" | sed '/^$/d'
}
