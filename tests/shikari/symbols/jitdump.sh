# shellcheck shell=bash disable=SC2119
# Generated code has the name, the line and the bytes that it had when it was sampled.
. "$SRCDIR/tests/support/stacks.sh"
cp "$WORKLOADS/generated_code" .

remove_maps() { matches '^/tmp/perf-' out | xargs rm -f; }
steps() { record_faults ./generated_code "$@"; remove_maps; }
# assert_ran NAME COUNT
assert_ran() { assert_stack "_start;.*;main;(take_step;)?$1;touch" "$2"; }
assert_said() { tr -s ' \n' ' ' <err >message; assert_has message "$1"; }

# Other code takes the place of the first, and moves. The first comes back.
printf 'one\ntwo\nbegin\nfour\ncall(second)\n' >second.src
steps dump load:first run:10 load:second run:20 move run:30 load:first run:40
assert_ran first 50
assert_ran second 50
assert_lacks err 'JIT|jitdump'
rm jit-*.dump
shikari merge -o merged.data shikari.data shikari.data
# In the kept file too, "second" has taken the place of "first".
for file in merged.data "$SRCDIR/tests/fixtures/formats/recording-v1-generated.data"; do
    shikari report -i "$file" --by address --format csv >lines
    assert_has lines 'first,\[jit\],0x700000000.,first\.src,5,'
    assert_has lines 'second,\[jit\],0x700000000.,second\.src,5,'
    shikari annotate -i "$file" --mode source second >listing
    assert_has listing '% .*call\(second\)'
done
shikari annotate -i merged.data --mode assembly second >listing
assert_has listing '% .* 700000000. .*(call +rsi|blr +x1)'
assert_lacks listing 'newer than'

# Also where each stack is stored only after the next code has come.
shikari record -q --window 10s "${every_fault[@]}" -- \
    ./generated_code dump load:first run:10 load:second run:20
read_stacks
assert_ran first 10
assert_ran second 20

# Code may be described after it has run.
steps dump run:10 rest load:late
assert_ran late 10

expect_status 137 shikari record "${every_fault[@]}" -- ./generated_code dump load:first run:10 kill
read_stacks
assert_ran first 10

steps dump load:first run:10 damage load:second run:20
assert_ran first 30
assert_said 'jit-[0-9]+\.dump: it is damaged from byte'

# What a buffer held back is known too late to tell two pieces apart.
record_and_pause ./generated_code buffered-dump load:first run:10 load:second run:20 wait
has_stored_all() { read_stacks || true; (($(weight_of '.*\[jit\];touch') >= 30)); }
wait_for has_stored_all
resume
assert_ran second 30
assert_said 'must flush each record'

# A child keeps what it was given, whatever its parent does next, and may add its own.
steps dump load:kept fork:2 turn run:10 load:other run:20
assert_ran kept 10
assert_ran other 20
steps dump load:kept fork:4 turn run:10 load:childs run:20 rest run:30
assert_ran kept 40
assert_ran childs 20
steps line:kept fork:5 turn run:10 rest line:childs run:20 exec
assert_stack '.*;(kept|childs);touch' 30
assert_between 'samples with the name of the child' "$(weight_of '.*;childs;touch')" 20 32
steps line:kept fork:3 fork:2 turn run:10 exec
assert_ran kept 10

# A new program gets none of the names of the last.
steps dump load:old run:10 exec run:20
assert_ran old 10
assert_ran '\[jit\]' 20
steps line:old run:10 rest exec run:20
assert_ran old 10
assert_ran '\[jit\]' 20
for start in rest new-map; do
    record_and_pause ./generated_code line:old run:10 wait exec "$start" line:new run:20
    wait_for holds '\[jit\]'
    resume
    remove_maps
    assert_ran old 10
    assert_ran new 20
done

# attach STEP...: records the process that prints "waiting", from then on.
attach() {
    rm -f input out shikari.data
    mkfifo input
    ./generated_code "$@" <input >out &
    end_at_exit $!
    exec 7>input
    wait_for grep -qs waiting out
    pid=$(awk '/waiting/ { print $2 }' out)
    "${before[@]}"
    shikari record "${every_fault[@]}" -p "$pid" 2>err 7>&- &
    recorder=$!
    end_at_exit "$recorder"
    wait_for monster ctl --pid "$recorder" mark attached 2>/dev/null
    resume
    remove_maps
}
remove_dump() { rm "jit-$pid.dump"; }
give_away() { chown 65534 "jit-$pid.dump"; }

before=(remove_dump)
attach dump load:gone load:running wait run:10
assert_ran running 10
before=(true)
attach line:parents fork:2 wait run:10
assert_ran parents 10
if is_root; then
    before=(give_away)
    attach dump load:planted wait run:10
    assert_ran '\[jit\]' 10
    assert_said 'not owned'
fi

if is_root && unshare -mpf true 2>/dev/null; then
    mkdir inside
    record_and_pause unshare -mpf sh -c \
        'mount -t tmpfs none inside && cd inside && ../generated_code dump load:contained run:10 wait'
    wait_for holds '\[jit\]'
    resume
    assert_ran contained 10
else
    skip_part "a container needs root and namespaces"
fi

if have perf && perf record -q -k mono -e page-faults:u -c 1 --call-graph dwarf,1024 -o perf.data \
    ./generated_code dump load:first run:10 load:second run:20; then
    read_stacks -i perf.data
    assert_stack '.*;first;touch' 10
    assert_stack '.*;second;touch' 20
else
    skip_part "perf is not installed, or cannot record"
fi
