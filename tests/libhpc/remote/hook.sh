#!/bin/bash
# The remote hook, `monster ctl` and SIGUSR1, against monster.
# shellcheck source=tests/support/own_network.sh
. "$SRCDIR/tests/support/own_network.sh"
# shellcheck source=tests/support/lib.sh
. "$SRCDIR/tests/support/lib.sh"
need python3
need_perf

count=(monster --paused -I 0 -e page-faults -o rows.csv)
slack=15
if is_sanitized; then slack=300; fi

# assert_rows LABEL:FAULTS...
assert_rows() {
    local rows
    mapfile -t rows < <(awk -F, 'NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; next }
        { print $at["label"] ":" $at["page-faults"] }' rows.csv)
    assert_equal "the number of rows (${rows[*]})" "${#rows[@]}" $#
    for row in "${rows[@]}"; do
        assert_equal label "${row%:*}" "${1%:*}"
        assert_between "faults of '${1%:*}'" "${row##*:}" "${1##*:}" $((${1##*:} + slack))
        shift
    done
}
# in_background COMMAND...: sets $job.
in_background() {
    "$@" &
    job=$!
    end_at_exit "$job"
}
listening() { monster ctl --pid "$1" stop 2>/dev/null; }

spans=(waste=500 start=small touch=1000 stop waste=700 start=large touch=2000 stop waste=300)
expected=(small:1000 large:2000)

expect_status 0 "${count[@]}" -- markers "${spans[@]}"
assert_equal "failed calls" "$(cat out)" ""
assert_rows "${expected[@]}"

awkward=$'a, "b"\ngröße'
"${count[@]}" -- markers "start=$awkward" stop 2>err
assert_equal label "$(csv_column rows.csv label)" "$awkward"

# Below a shell, with no environment.
"${count[@]}" -- sh -c 'env -i "$@"; true' sh "$WORKLOADS/markers" "${spans[@]}" 2>err
assert_rows "${expected[@]}"

# Orphaned, while the command waits for it.
"${count[@]}" -- sh -c '(markers await=orphaned start=o stop say=over &); exec markers say=orphaned await=over' 2>err
assert_equal "the orphan's label" "$(csv_column rows.csv label)" o

# Attached. A program that is not the target reaches nothing.
in_background markers await=go "${spans[@]}"
in_background "${count[@]}" -p "$job" 2>err
wait_for listening "$job"
markers start=stranger >out
assert_has out '^start=stranger: (no tool is measuring this process|the tool belongs to another)'
touch go
wait "$job"
assert_rows "${expected[@]}"

# Nested spans: the newest label holds, and the last stop pauses.
"${count[@]}" -- markers start=a touch=100 start=b touch=200 stop mark=m touch=300 stop touch=50 2>err
assert_rows a:100 b:200 a:300
expect_status 0 "${count[@]}" -- markers threads=4 [ repeat=20 [ start=t touch=10 stop ] ] waste=9000
assert_equal "failed calls" "$(cat out)" ""
assert_between "faults of overlapping threads" "$(csv_sum rows.csv page-faults)" 800 5000

# monster ctl and SIGUSR1.
in_background "${count[@]}" -- markers say=0 await=a touch=100 say=1 await=b touch=900 say=2 \
    await=c touch=200 say=3 await=d 2>err
wait_for test -e 0
monster ctl --pid "$job" start first
touch a
wait_for test -e 1
monster ctl toggle --pid "$job"
touch b
wait_for test -e 2
kill -USR1 "$job"
monster ctl --pid "$job" mark here
touch c
wait_for test -e 3
monster ctl --pid "$job" stop
touch d
wait "$job"
assert_rows first:100 :200
expect_status 125 monster ctl --pid $$ start
assert_has err 'not a tool that is listening'
expect_status 125 monster ctl begin
assert_has err 'start, stop, toggle or mark'

# Without --pid, where no other test's tools can be seen.
if [[ -n ${OWN_NETWORK-} ]]; then
    expect_status 125 monster ctl start
    assert_has err 'no monster or shikari is running'
    "${count[@]}" -- monster ctl start found 2>err
    assert_equal label "$(csv_column rows.csv label)" found
    expect_status 125 "${count[@]}" -- monster -e page-faults -- monster ctl start
    assert_has err 'several tools are running; name one with --pid: [0-9]+, [0-9]+'

    machine_faults() { awk '$1 == "pgfault" { print $2 }' /proc/vmstat; }
    before=$(machine_faults)
    "${count[@]}" -a -- markers start=wide touch=1000 stop 2>err
    assert_equal label "$(csv_column rows.csv label)" wide
    assert_between faults "$(csv_column rows.csv page-faults)" 1000 $(($(machine_faults) - before))
    if works_or_refuses "${count[@]}" -G / -- true; then
        "${count[@]}" -G / -- markers start=group stop 2>err
        assert_equal label "$(csv_column rows.csv label)" group
    else
        skip_part "cannot measure a cgroup: $(cat err)"
    fi
else
    skip_part "cannot make a network namespace: finding the tool, and -a"
fi

# A tool that hangs, and then dies, costs the program one timeout.
in_background "${count[@]}" -- markers start=a say=running await=hung repeat=200 [ stop start=b ] \
    say=survived await=dead stop say=finished >out 2>err
wait_for test -e running
kill -STOP "$job"
touch hung
wait_for test -e survived
kill -KILL "$job"
wait "$job" 2>/dev/null || true
touch dead
wait_for test -e finished
assert_equal "calls that timed out" "$(grep -c 'did not answer in time' out)" 400
assert_has out '^stop: no tool is measuring'

# Whose calls are accepted.
if is_root; then
    lend_to_user markers
    nobody=(setpriv --reuid=65534 --regid=65534 --clear-groups user/bin/markers start=n stop)
    expect_status 0 "${count[@]}" -- "${nobody[@]}"
    assert_has out '^start=n: the tool belongs to another user.*--allow-user'
    assert_rows
    SUDO_UID=65534 "${count[@]}" -- "${nobody[@]}" 2>err
    assert_rows n:0
    "${count[@]}" --allow-user "$(id -nu 65534)" -- "${nobody[@]}" 2>err
    assert_rows n:0
else
    skip_part "needs root: calls from another user"
fi
expect_status 125 "${count[@]}" --allow-user no-such-user -- touch ran
assert_has err "no user 'no-such-user'"
[[ ! -e ran ]] || fail "the command ran though the tool had failed"
