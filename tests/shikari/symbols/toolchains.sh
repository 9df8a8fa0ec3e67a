# shellcheck shell=bash disable=SC2119
# Names, lines and inlined frames from each way in which toolchains pack, split and strip a binary.
# What cannot be had gets a note, which goes away once it is untrue.
. "$SRCDIR/tests/support/stacks.sh"
need objcopy strip python3

main="_start;([^;]+;)*main"
inlined="$main;inlined;outer_inline;inner_inline;touch"
compile_shapes() { $CC -D_GNU_SOURCE -O2 -g -pthread -c "$SRCDIR/tests/workloads/stack_shapes.c" -o "$@"; }
link_shapes() { $CC -pthread "$@" -ldl; }
compile_shapes shapes.o
link_shapes shapes.o -o shapes

# spoil_compression FILE NAME: gives a compressed section a method that nobody knows.
spoil_compression() {
    local offset
    offset=$(readelf -SW "$1" | grep -oP "\\$2 +\S+ +\S+ +\K\S+")
    printf '\x63' | dd of="$1" bs=1 seek=$((0x$offset)) conv=notrunc status=none
}

compressed_sections() {
    for method in zlib zlib-gnu zstd; do
        if ! objcopy --compress-debug-sections=$method shapes packed 2>/dev/null; then
            skip_part "objcopy cannot compress with $method"
            continue
        fi
        record_faults ./packed inlined
        assert_stack "$inlined" 10
        objcopy --only-keep-debug --compress-debug-sections=$method shapes packed.debug
        objcopy --strip-all --add-gnu-debuglink=packed.debug shapes packed
        record_faults ./packed inlined
        assert_stack "$inlined" 10
    done
    objcopy --compress-debug-sections=zlib shapes packed
    spoil_compression packed .debug_info
    record_faults ./packed inlined
    assert_has warnings "packed has no source lines.*\.debug_info.*neither zlib nor zstd"
}

compressed_symbols() {
    have eu-elfcompress || { skip_part "eu-elfcompress is not installed"; return; }
    objcopy --strip-debug shapes packed
    eu-elfcompress -q --force --type=zlib --name='.s??tab' packed
    record_faults ./packed plain
    assert_stack "$main;plain;touch" 10
}

split_debug_files() {
    mkdir built
    (cd built && compile_shapes split.o -gdwarf-4 -gsplit-dwarf && link_shapes split.o -o split)
    mv built moved
    record_faults moved/split inlined
    assert_stack "$inlined" 10
    assert_lacks warnings "has no"
    mv moved built
    if have dwp; then (cd built && dwp -e split -o ../package); fi
    rm built/split.dwo
    record_faults built/split inlined
    assert_has warnings "split has no inlined frames.*split\.dwo"
    have dwp || { skip_part "dwp is not installed"; return; }
    mv package built/split.dwp
    record_faults built/split inlined
    if grep -q "cannot read the package split\.dwp" warnings; then
        skip_part "this libdw reads no package"
    else
        assert_stack "$inlined" 10
    fi
}

split_functions() {
    if [[ $(uname -m) != x86_64 ]] || ! have clang; then
        skip_part "a section for each basic block needs clang on x86-64"
        return
    fi
    CC=clang build blocks -fbasic-block-sections=all
    record_faults ./blocks
    assert_stack "$main;fill" 30
}

remove_section_headers() {
    python3 -c 'import sys
with open(sys.argv[1], "r+b") as file:
    for offset, size in (40, 8), (60, 4):
        file.seek(offset)
        file.write(bytes(size))' "$1"
}

# assert_main_calls PATTERN: the code of main refers to a function of that name.
assert_main_calls() {
    if works_or_refuses shikari annotate --mode assembly main && grep -qE 'call|\bbl\b' out; then
        assert_has out "$1"
    else
        skip_part "shikari was built without a disassembler"
    fi
}

no_section_headers() {
    for style in gnu sysv; do
        sed 's/^static __attr/__attr/' pages.c | $CC -O1 -rdynamic -Wl,--hash-style=$style -x c - -o bare
        remove_section_headers bare
        record_faults ./bare
        assert_stack "$main;fill" 30
    done
    if [[ $(uname -m) == x86_64 ]]; then assert_main_calls "getpagesize@plt"; fi
}

indirect_functions() {
    cat >indirect.c <<'END'
static char page[65536];
static int body(void) { return 0; }
static int (*f(void))(void) { return body; }
int the_function(void) __attribute__((ifunc("f")));
int main(void) { return ((volatile char *)page)[40000] = the_function(); }
END
    for flags in -static -fuse-ld={bfd,gold,lld,mold}; do
        if ! { $CC -O1 indirect.c -o indirect "$flags" && ./indirect; } 2>/dev/null; then
            skip_part "the compiler cannot link an indirect function with $flags"
            continue
        fi
        record_faults ./indirect
        assert_main_calls "the_function@plt"
    done
}

notes_on_missing_names() {
    build whole
    mkdir empty symbols
    objcopy --only-keep-debug whole symbols/whole.debug
    objcopy --strip-all --add-gnu-debuglink=symbols/whole.debug whole linked
    record_faults ./linked
    assert_has warnings "linked has no source lines.*whole\.debug is missing"
    read_stacks --debug-dir empty
    assert_has warnings "No debug file was found for.* linked"
    read_stacks --debug-dir symbols
    assert_stack "$main;fill" 30
    assert_lacks warnings "linked"

    # Enough faults to outweigh those of the loader.
    sed 's/thirty = 30/thirty = 400/; s/40 \* step/410 * step/' pages.c | $CC -O1 -g -Wl,--build-id -x c - -o symbols/many
    strip symbols/many -o stripped
    record_faults ./stripped
    assert_has warnings "Most samples .* no names, chiefly in stripped.*--debug-dir"
    assert_has err "Most samples .* no names"
    shikari merge shikari.data -o merged.data
    read_stacks -i merged.data --debug-dir symbols
    assert_lacks warnings "Most samples"
}

compressed_sections
compressed_symbols
split_debug_files
split_functions
no_section_headers
indirect_functions
notes_on_missing_names
