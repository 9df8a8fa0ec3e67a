# shellcheck shell=bash disable=SC2119
# Names come out right however a binary was linked, stripped, moved or hidden.
. "$SRCDIR/tests/support/stacks.sh"
need objcopy strip nm

named="_start;([^;]+;)*main;fill"
assert_lines() {
    shikari report --by line --format csv --weight samples "$@" >lines 2>warnings
    assert_has lines "fill,.*pages\.c,$(grep -n 'thirty faults' pages.c | cut -d: -f1)\b"
}

build_shapes() { $CC -D_GNU_SOURCE -O2 -g -pthread "$SRCDIR/tests/workloads/stack_shapes.c" -ldl -o "$@"; }
# Lines are in the binary, but these names are in whatever file holds the entries.
assert_inlines() {
    record_faults "$1" inlined
    assert_stack ".*;main;inlined;outer_inline;inner_inline;touch" 10
}

build_shapes shapes.o -c -gsplit-dwarf
$CC -pthread shapes.o -ldl -o split
assert_inlines ./split

for flags in -no-pie -static -static-pie -fuse-ld={gold,lld,mold} -Wl,--build-id=none -gz \
    -gsplit-dwarf -gdwarf-4 -Wl,-z,noseparate-code; do
    if ! { build linked "$flags" && ./linked; } 2>/dev/null; then
        skip_part "the compiler cannot link a working program with $flags"
        continue
    fi
    record_faults ./linked
    assert_stack "$named" 30
    assert_lines
done

# A stripped function goes by its own start, and not by the exported one before it.
build whole -rdynamic
strip whole -o stripped
start=$(nm whole | awk '$3 == "fill" { sub(/^0+/, "", $1); print $1 }')
record_faults ./stripped
assert_stack "_start;.*;main;stripped\+0x$start" 30

# An entry of the unwind table that cannot be decoded hides none of those after it.
offset=$(readelf -SW stripped | grep -oP '\.eh_frame +\S+ +\S+ +\K\S+')
cp stripped odd && printf '\x7f' | dd of=odd bs=1 seek=$((0x$offset + 8)) conv=notrunc status=none
printf '%x\n' $((0x$start + 4)) | sample_addresses "$PWD/odd" odd.data
shikari report -i odd.data >out 2>&1
if readelf -wf stripped | grep -E "cie=0+ pc=0*$start\." >/dev/null; then
    skip_part "this linker gives every function the first entry"
else
    assert_has out "odd\+0x$start"
fi

# Debug files given later, under any name; one of another build is not used.
mkdir -p symbols/deep other "root/usr/lib/debug/.build-id"
objcopy --only-keep-debug whole symbols/deep/anything
build other/stripped -DFILL=wrong
read_stacks --debug-dir other
assert_lacks folded wrong
mv stripped gone
read_stacks --debug-dir symbols
assert_stack "$named" 30
assert_lines --debug-dir symbols
id=$(readelf -n whole | awk '/Build ID/ { print $3 }')
install -D symbols/deep/anything "root/usr/lib/debug/.build-id/${id:0:2}/${id:2}.debug"
read_stacks --sysroot root
assert_stack "$named" 30
expect_status 125 shikari report --debug-dir nowhere
assert_has err "--debug-dir nowhere"

# debuginfod, here with a directory as its server, is asked only on request.
expect_status 125 shikari report --debuginfod
assert_has err DEBUGINFOD_URLS
install -D symbols/deep/anything "server/buildid/$id/debuginfo"
export DEBUGINFOD_URLS=file://$PWD/server DEBUGINFOD_CACHE_PATH=$PWD/cache
read_stacks
assert_lacks folded ";fill "
if read_stacks --debuginfod; then
    assert_stack "$named" 30
else
    assert_has warnings libdebuginfod1
    skip_part "libdebuginfod is not installed"
fi
unset DEBUGINFOD_URLS

# A debug link, checked by its checksum. A FIFO in its place holds nothing up.
build linked -Wl,--build-id=none
objcopy --only-keep-debug linked linked.debug
objcopy --strip-all --add-gnu-debuglink=linked.debug linked
record_faults ./linked
assert_stack "$named" 30
echo changed >>linked.debug
record_faults ./linked
assert_lacks folded ";fill "
rm linked.debug
mkfifo linked.debug
record_faults ./linked
assert_stack ".*;linked\+0x[0-9a-f]+;linked\+0x[0-9a-f]+" 30

if have dwz; then
    # dwz cannot read the DWARF 5 that clang writes.
    build one -gdwarf-4
    build two -gdwarf-4
    dwz -m "$PWD/shared.debug" one two
    record_faults ./one
    assert_lines
    rm shared.debug
    mkfifo shared.debug
    record_faults ./one
    assert_stack "$named" 30
    assert_has err "shared.debug"
    # The same in DWARF 5's own form.
    build_shapes one
    cp one two
    if dwz -5 -m "$PWD/supplement" one two 2>/dev/null; then
        assert_inlines ./one
    else
        skip_part "dwz cannot write DWARF 5 for this compiler"
    fi
else
    skip_part "dwz is not installed"
fi

if have xz && grep -q 'define HAVE_LZMA' "$BUILDDIR/config.h"; then
    objcopy --strip-debug symbols/deep/anything mini
    xz mini
    objcopy --add-section .gnu_debugdata=mini.xz gone embedded
    record_faults ./embedded
    assert_stack "$named" 30
else
    skip_part "MiniDebugInfo needs xz and liblzma"
fi

# Deleted, and written over in place, while the recorder runs.
build first
build second -DFILL=other_fill
cp first program
record_and_pause bash -c './program wait && cp second program && ./program && rm program
    cp second last && ./last wait' 
wait_for holds program
echo >&7
wait_for holds last
rm last
resume
assert_stack "$named" 30
assert_between "faults of the later builds" "$(weight_of '.*main;other_fill')" 30 64

# A binary at a path that only its own mount namespace has.
if unshare -m true 2>/dev/null; then
    mkdir private
    cp second private/program
    record_and_pause unshare -m sh -c \
        'mount -t tmpfs none private && cp first private/program && exec private/program wait'
    wait_for holds program
    resume
    assert_stack "$named" 30
else
    skip_part "cannot make a mount namespace"
fi

# A recording with no names, whose binary has been rebuilt since, says so and gives no wrong name.
cp whole rebuilt
echo "$start" | sample_addresses "$PWD/rebuilt" shikari.data
read_stacks
assert_has folded "^fill 1"
cp second rebuilt
shikari report >out 2>&1
assert_has out "rebuilt\+0x$start"
assert_has out "--debug-dir"

if is_root && [[ $(head -100 /proc/kallsyms) != *'0000000000000000 T'* ]]; then
    shikari record -e cpu-clock -F 4000 -- dd if=/dev/zero of=/dev/null bs=64k count=20000 2>err
    read_stacks
    assert_has folded ";(ksys_read|vfs_read)[; ]"
else
    skip_part "the kernel's names need root and its addresses"
fi
