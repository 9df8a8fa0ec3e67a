# shellcheck shell=bash disable=SC2119
# JIT code is named from its perf map, and only from one that its process could have written.
. "$SRCDIR/tests/support/stacks.sh"

# record_with PLANT: PLANT puts something at "$map", given the right contents in "good".
record_with() {
    record_and_pause stack_shapes jit wait
    read -r pid start size <out
    map=/tmp/perf-$pid.map
    printf '%s %s replaced\n%s %s hot <loop>\n' "$start" "$size" "$start" "$size" >good
    rm -f "$map"
    "$@" "$map"
    resume
    rm -f "$map"
}
assert_refused() {
    assert_stack ".*;jitted;\[jit\];touch" 10
    tr -s ' \n' ' ' <err >message
    assert_has message "$1"
}
plant_stale() { cp good "$1"; touch -d '1 hour ago' "$1"; }
plant_foreign() { cp good "$1"; chown 65534 "$1"; }

record_with cp good
assert_stack "_start;.*;main;jitted;hot <loop>;touch" 10

record_with true
assert_refused "--jit"
record_with mkfifo
assert_refused "not a regular file"
record_with ln -s "$PWD/good"
assert_refused "not a regular file"
record_with plant_stale
assert_refused "earlier process"
record_with truncate -s 1G
assert_refused "larger than 256 MiB"
if is_root; then
    record_with plant_foreign
    assert_refused "not owned"
fi

# A map that was kept, given later.
mkdir maps
cp good "maps/perf-$pid.map"
read_stacks --debug-dir maps
assert_stack ".*;jitted;hot <loop>;touch" 10

# In a container, the map is in the process's own /tmp and under its own PID. Both are gone by the
# time that the recorder reads it.
if is_root && unshare -mpf true 2>/dev/null; then
    cp "$WORKLOADS/stack_shapes" .
    # shellcheck disable=SC2016
    record_and_pause unshare -mpf sh -c 'mount -t tmpfs none /tmp &&
        ./stack_shapes jit wait | { read -r pid start size
            echo "$start $size contained" >"/tmp/perf-$pid.map"; cat; }'
    wait_for holds '\[jit\]'
    resume
    assert_stack ".*;jitted;contained;touch" 10
else
    skip_part "a container needs root and namespaces"
fi
