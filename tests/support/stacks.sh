# shellcheck shell=bash disable=SC2119
# Shared by the tests of stacks, names and annotations. Page faults give exact counts.
. "$SRCDIR/tests/support/lib.sh"
need_perf
cp "$SRCDIR/tests/fixtures/code/pages.c" .

# An ordinary user's buffer would not hold a burst of faults with whole stack copies.
every_fault=(-e page-faults:u -c 1)
is_root || every_fault+=(--stack-size 8192)
is_root || [[ $(ulimit -l) == unlimited ]] || (($(ulimit -l) >= 4096 * $(nproc))) ||
    skip "the locked-memory limit is too low to keep every sample"

# build OUTPUT [FLAG]...: pages.c.
build() { $CC -O1 -g -Wl,--build-id pages.c -o "$@"; }

# read_stacks [OPTION]...: the stacks of shikari.data, into the file "folded".
# shellcheck disable=SC2120
read_stacks() { shikari export --format=folded --weight samples "$@" >folded 2>warnings; }

# record_faults COMMAND...
record_faults() {
    shikari record "${every_fault[@]}" -- "$@" >out 2>err || fail "record: $(cat err)"
    read_stacks
}

# weight_of PATTERN: of the stacks that match from end to end.
weight_of() { matches -E "^$1 [0-9]+\$" folded | awk '{ n += $NF } END { print n + 0 }'; }

# assert_stack PATTERN COUNT: a first touch of the code itself may add a fault or two.
assert_stack() {
    local weight
    weight=$(weight_of "$1")
    ((weight >= $2 && weight <= $2 + 2)) ||
        fail "'$1' has $weight samples, not $2: $(grep -v _dl_ folded | head -c 3000)"
}

# record_and_pause COMMAND...: in the background, until the command has printed "waiting".
record_and_pause() {
    rm -f input out
    mkfifo input
    shikari record "${every_fault[@]}" -- "$@" <input >out 2>err &
    recorder=$!
    end_at_exit "$recorder"
    exec 7>input
    wait_for grep -qs waiting out
}
# Lets it go on, and waits for the recording.
resume() {
    echo >&7
    exec 7>&-
    wait "$recorder" || fail "record: $(cat err)"
    read_stacks
}
# holds PATTERN: whether the recorder has stored a sample in such a library.
holds() {
    shikari report --by library --format csv >libraries 2>warnings || (($? == 3 || $? == 125)) ||
        fail "report: $(cat warnings)"
    grep -aq "$1" libraries
}
