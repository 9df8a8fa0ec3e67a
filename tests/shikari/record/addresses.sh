#!/bin/bash
# shikari record --addresses: known numbers of faults and stores on known objects.
# shellcheck source=tests/support/record.sh
. "$SRCDIR/tests/support/record.sh"

# Without privilege, only a small copy lets the buffer outlast a burst.
small=()
is_root || small=(--stack-size 512)
record_faults() { shikari record -q "${small[@]}" -e page-faults --addresses "$@"; }

# faults OBJECT [OPTION...]
faults() {
    shikari report --by object --where "object=$1" --format csv "${@:2}" >rows 2>rows.err
    csv_sum rows self
}

record_faults -- data_objects pages
assert_equal "a global array" "$(faults table)" 100
assert_equal "a heap block" "$(faults 'heap: make_grid (data_objects.c:*)')" 200
assert_equal "a block from a wrapper" "$(faults 'heap: xmalloc from make_index (*')" 300
assert_between "many small blocks" "$(faults 'heap: make_list *')" 20 21
assert_between "blocks of a few pages" "$(faults 'heap: make_rows *')" 59 61
assert_equal "a mapped file" "$(faults '/memfd:rows*')" 400
assert_equal "who touches the array" "$(weigh 'touch_table;touch ' samples --where object=table)" 100
shikari report --by page --where object=table --format csv >pages 2>err
assert_equal "pages of the array" "$(csv_column pages page | sort -u | wc -l)" 100
shikari report --by object --format csv >objects 2>err
assert_lacks objects 'shikari-a|\[shikari\]'

shikari merge -o twice.data shikari.data shikari.data 2>err
assert_equal "the merged array" "$(faults table -i twice.data)" 200
shikari report twice.data --by page --where object=table --format csv >pages 2>err
assert_equal "pages of both runs" "$(csv_column pages page | grep -c 0x)" 200

record_faults --window 1000s -- data_objects reuse
assert_equal "the first user of an address" "$(faults 'heap: make_grid *')" 600
assert_equal "the second" "$(faults '[anonymous]' --focus touch)" 3000
assert_equal "the third" "$(faults 'heap: xmalloc *')" 900

record_faults -- sh -c 'data_objects family; true'
assert_equal "a block that a child inherits" "$(faults 'heap: make_grid *' --focus touch)" 150
assert_between "the stacks of two threads" "$(faults stack --focus touch)" 96 100

mkfifo go
exec 3<>go
in_background data_objects wait <go
shikari record -q "${small[@]}" -e page-faults --addresses -p "$pid" -o attached.data &
recorder=$!
end_at_exit $recorder
has_started() {
    shikari report attached.data --view info >facts 2>&1 || true # it is still being written
    grep -q duration facts
}
wait_for has_started
echo >&3
wait $recorder
assert_equal "an attached process's array" "$(faults table -i attached.data)" 100
assert_equal "its block" "$(faults '[anonymous]' -i attached.data --focus touch)" 199
assert_has rows.err 'named only by their mapping, because only a command that shikari starts'

if "$CC" -static -O2 -pthread -D_GNU_SOURCE -o static "$SRCDIR/tests/workloads/data_objects.c"; then
    record_faults -- ./static pages
    assert_equal "a static program's array" "$(faults table)" 100
    assert_has rows.err 'static is statically linked'
else
    skip_part "cannot link statically"
fi

expect_status 125 shikari record -e cpu-clock --addresses -- true
assert_has err 'cpu-clock gives no data addresses here; sample page-faults'
expect_status 125 shikari record --preset files --addresses -- true
assert_has err 'files has no such event'

counters=0x$(nm "$WORKLOADS/data_objects" | awk '$3 == "counters" { print $1 }')
has_breakpoints "mem:$counters/8:w" || skip_rest "no breakpoints"
# sharing MODE OFFSET
sharing() {
    shikari record -q --stack-size 512 --addresses -e "mem:$counters/8:w" \
        -e "mem:$(printf %#x $((counters + $2)))/8:w" -- data_objects "$1"
    shikari report --by cache-line >lines
}
sharing shared 8
assert_has lines ' counters +false sharing.* 0 by [0-9]+; 8 by [0-9]+'
sharing padded 64
assert_has lines ' counters'
assert_lacks lines '(false|true) sharing'
