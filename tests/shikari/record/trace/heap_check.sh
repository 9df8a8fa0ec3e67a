#!/usr/bin/env bash
# The preset heap-check finds each error once, with its stacks, however the program ends.
. "$SRCDIR/tests/support/trace.sh"
ulimit -c 0

# A line for each error, with the frames of the C library and those above main left out.
stacks() {
    shikari export --format folded 2>/dev/null | awk '{
        count = $NF; sub(/ [0-9]+$/, ""); n = split($0, frames, ";"); line = ""
        for (i = 1; i <= n; i++)
            if (frames[i] ~ /^(\[.*\]|make|make_row|drop|drop_again|drop_row|grow|churn|crash)$/)
                line = line (line ? " " : "") frames[i]
        while (count--) print line }' | sort
}

# expect STATUS STEPS STACKS...
expect() {
    local steps
    read -ra steps <<<"$2"
    trace heap-check "$1" -- heap_errors "${steps[@]}"
    assert_equal "errors of $2" "$(stacks)" "$(printf '%s\n' "${@:3}")"
    assert_lacks err 'no last check|only where it freed'
}
made='[allocated] make' dropped='[allocated] make [freed] drop' row='[allocated] make_row'

expect 0 'make write=0 write=23 drop'
assert_has err '^No heap errors were found\.$'
expect_status 0 shikari report
assert_has out '^No heap errors were found\.$'
assert_lacks out 'Nothing was'

expect 0 'make write=24 drop' "[overrun] $made [found] drop"
assert_has err '^overrun at offset 24 of a block of 24 bytes$'
expect 0 'make write=-1 drop' "[underrun] $made [found] drop"
assert_has err '^underrun at offset -1 of'
expect 0 'make drop write=3 churn' "[write-after-free] $dropped [found during a later call] churn"
expect 0 'make move=8 drop' "[invalid-free] $made [found] drop"
assert_has err '^invalid-free at offset 8 of'
expect 0 'variable drop' '[invalid-free] [found] drop'
expect 0 'make drop again' "[double-free] $dropped [found] drop_again"
expect_status 0 shikari report
assert_equal "the list" "$(sed -En '/^double/,/^$/{s/:[0-9]+\)/)/;p}' out)" "\
double-free of a block of 24 bytes
  found in
    drop_again (heap_errors.c)
    main (heap_errors.c)
  freed in
    drop (heap_errors.c)
    main (heap_errors.c)
  allocated in
    make (heap_errors.c)
    main (heap_errors.c)"

# Other sizes, and other ways to get and lose a block.
expect 0 'size=0 make write=0 drop' "[overrun] $made [found] drop"
expect 0 'size=1 make write=32 drop' "[overrun] $made [found] drop"
expect 0 'size=50000000 make write=50000000' "[overrun] $made [found at exit]"
expect 0 'size=50000000 make move=40000000 drop' "[invalid-free] $made [found] drop"
expect 0 'size=50000000 make drop again' "[double-free] $dropped [found] drop_again"
expect 0 'size=3000000 make drop write=2999999' "[write-after-free] $dropped [found at exit]"
expect 0 'align=256 write=-16 drop' '[underrun] [allocated] [found] drop'
expect 0 'make write=24 grow' "[overrun] $made [found] grow"
expect 0 'make grow write=0' "[write-after-free] $made [freed] grow [found at exit]"
expect 0 'make drop grow' "[double-free] $dropped [found] grow"
expect 0 'make thread again' "[double-free] $dropped [found] drop_again"
expect 0 'make drop fork again' "[double-free] $dropped [found] drop_again"
expect 0 'make drop fork write=1' "[write-after-free] $dropped [found at exit]"
expect 0 'row copy' "[overrun] $row [found at exit]"

# One long write is one error, though it damages the neighbours.
expect 0 'row pick=0 fill=200 drop-row' "[overrun] $row [found] drop_row"
expect 0 'row pick=0 fill=200' "[overrun] $row [found at exit]"
expect 0 'row pick=0 fill=200 pick=1 drop' "[overrun] $row [found at exit]"
expect 0 'row pick=2 fill=-85 drop-row' "[underrun] $row [found] drop_row"
expect 0 'make write=-1 write=24 drop' "[overrun] $made [found] drop" "[underrun] $made [found] drop"

# However it ends, with the status that it has alone.
expect 3 'make write=24 _exit' "[overrun] $made [found at exit]"
expect 0 'make write=24 exec' "[overrun] $made [found at exec]"
expect 139 'make write=24 crash' "[overrun] $made [found at SIGSEGV] crash"
expect 139 'make drop write=0 crash' "[write-after-free] $dropped [found at SIGSEGV] crash"
expect 139 'make drop again crash' "[double-free] $dropped [found] drop_again"
expect 139 'handle=11 make write=24 crash' "[overrun] $made [found at SIGSEGV] crash"
expect 134 'make write=24 abort' "[overrun] $made [found at SIGABRT]"
assert_equal "frames of an abort" "$(grep -A2 'found at' err | awk '{ print $1 }' | sed 's/__GI_//' | xargs)" \
    'found abort main'
(ulimit -s 512 && expect 139 'make write=24 overflow' "[overrun] $made [found at SIGSEGV]")
expect 137 'make write=24 raise=9' "[overrun] $made [found at SIGKILL]"

# start_waiting STEP...: leaves the recorder's PID in $recorder and the program's in $program.
start_waiting() {
    rm -f pid
    shikari record --preset heap-check -- heap_errors "$@" wait >pid 2>err &
    recorder=$!
    wait_for test -s pid
    program=$(<pid)
}
start_waiting make write=24
kill -TERM "$program"
status=0
wait "$recorder" || status=$?
assert_equal "status of shikari" $status 143
assert_equal "errors at SIGTERM" "$(stacks)" "[overrun] $made [found at SIGTERM]"

# A write that the program reports is stored after a scan, so the scan has seen the other one too.
start_waiting make write=24 make write=-1 drop
has_stored() { [[ $(shikari report 2>&1 || echo cut short) == *underrun* ]]; }
wait_for has_stored
kill -KILL "$program"
status=0
wait "$recorder" || status=$?
assert_equal "status of shikari" $status 137
assert_equal "errors at SIGKILL" "$(stacks)" "[overrun] $made [found while running]
[underrun] $made [found] drop"
assert_has err 'heap_errors ended with no last check'

# shellcheck disable=SC2016 # the inner shell expands it
trace heap-check 0 -- bash -c 'read -r pid < <(heap_errors make write=24 wait); kill -KILL $pid'
assert_equal "errors at a traced kill" "$(stacks)" "[overrun] $made [found at SIGKILL]"

# The stacks of a parent that has ended.
trace heap-check 0 -- sh -c 'heap_errors make drop orphan again | cat'
assert_equal "errors of an orphan" "$(stacks)" "[double-free] $dropped [found] drop_again"

trace heap-check 0 --paused -- heap_errors make drop again
assert_equal "errors while paused" "$(stacks)" "[double-free] $dropped [found] drop_again"

trace heap-check 0 -o five.data -- heap_errors make write=24 drop make write=24 drop make write=-1 \
    drop again write=0 variable drop
assert_has err '^overrun, 2 times, first at offset 24'
expect_status 0 shikari merge -o merged.data five.data five.data
expect_status 0 shikari report -i merged.data --by error --format csv
assert_equal "errors by kind" "$(paste -d, <(csv_column out error) <(csv_column out self) | sort | xargs)" \
    'double-free,2 invalid-free,2 overrun,4 underrun,2 write-after-free,2'
expect_status 0 shikari report -i five.data --where error=underrun
assert_has out '^underrun at offset -1'
assert_lacks out '^overrun'
