# shellcheck shell=bash disable=SC2119
# Files that a measured program chose neither hold shikari up nor make root show what is private.
# Perf maps are in perf_maps.sh.
. "$SRCDIR/tests/support/stacks.sh"
need nm objcopy python3

named="_start;([^;]+;)*main;fill"
# record_soon COMMAND...: a recorder that waits in open() does not end by itself.
record_soon() {
    timeout -s KILL 60 shikari record "${every_fault[@]}" -- "$@" >out 2>err || fail "record: $(cat err)"
    read_stacks
}

fifo_in_a_binarys_place() {
    build swapped
    nm swapped | awk '$3 == "fill" { print $1 }' | sample_addresses "$PWD/swapped" unnamed.data
    record_soon bash -c 'exec 9<swapped && rm swapped && mkfifo swapped && /proc/self/fd/9 && sleep 0.1'
    assert_has folded "fill 3[0-2]$|swapped\+0x[0-9a-f]+ 3[0-2]$"
    expect_status 0 timeout -s KILL 60 shikari report -i unnamed.data
    assert_has out "swapped\+0x"
}

fifo_for_split_dwarf() {
    $CC -O1 -g -gsplit-dwarf -c pages.c -o split.o
    $CC split.o -o linked
    rm split.dwo
    mkfifo split.dwo linked.dwp
    record_soon ./linked
    assert_stack "$named" 30
}

# libdw also takes the link from a section whose name begins with .z, as if it were compressed.
fifo_behind_a_dwz_file() {
    have dwz || { skip_part "dwz is not installed"; return; }
    build one -gdwarf-4
    build two -gdwarf-4
    dwz -m "$PWD/shared.debug" one two
    mkfifo onward
    printf '%s\0%020d' "$PWD/onward" 0 >onward.link
    objcopy --add-section .zgnu_debugaltlink=onward.link shared.debug
    record_soon ./one
    assert_stack "$named" 30
    assert_has err "no source lines"
}

# resize_section FILE NAME SIZE: in the section's header, or in its own if it is compressed.
resize_section() {
    python3 - "$@" <<'END'
import struct, sys
with open(sys.argv[1], "r+b") as file:
    image = file.read()
    table, count, names = struct.unpack_from("<Q12xHH", image, 40)
    headers = [struct.unpack_from("<I4xQ8xQ", image, table + 64 * i) for i in range(count)]
    for i, (name, flags, offset) in enumerate(headers):
        if image.startswith(sys.argv[2].encode() + b"\0", headers[names][2] + name):
            file.seek(offset + 8 if flags & 0x800 else table + 64 * i + 32)
            file.write(struct.pack("<Q", int(sys.argv[3])))
END
}

debug_files_that_claim_too_much() {
    build small
    objcopy --only-keep-debug --compress-debug-sections small good.debug
    objcopy --strip-all --add-gnu-debuglink=good.debug small
    record_soon ./small
    assert_stack "$named" 30
    cp good.debug kept
    truncate -s 1G good.debug
    record_soon ./small
    assert_has folded ";small\+0x"
    assert_lacks folded ";fill "
    cp kept good.debug && resize_section good.debug .debug_info $((1 << 30))
    record_soon ./small
    assert_has folded ";small\+0x"
    assert_lacks folded ";fill "
}

# Only the system's own files are mapped into the recorder, where a cut one would raise SIGBUS.
cut_binary_in_a_containers_usr() {
    if ! is_root || ! unshare -m true 2>/dev/null; then
        skip_part "a container needs root and namespaces"
        return
    fi
    build contained
    record_and_pause unshare -m sh -c 'mount -t tmpfs none /usr/share && cp contained /usr/share/ &&
        /usr/share/contained wait; : >/usr/share/contained'
    wait_for holds contained
    assert_lacks "/proc/$recorder/maps" /usr/share/contained
    resume
    assert_stack "$named" 30
}

# shows PATH [OPTION]...: whether annotate prints the file that the debug information names.
shows() {
    sed "1i #line 1 \"$1\"" pages.c | $CC -O1 -g -x c - -o claims
    record_soon ./claims
    shikari annotate --mode source "${@:2}" fill >out 2>err || fail "annotate: $(cat err)"
    grep -q thirty out
}

private_files_as_source() {
    is_root || { skip_part "only root refuses sources"; return; }
    mkdir -m 700 private
    mkdir tree
    for name in public private/key private/work.c private/theirs.c; do install -m 644 pages.c $name; done
    chown 65534 private/theirs.c
    ln -s "$PWD/private/key" tree/key.c
    shows "$PWD/public" || fail "a public file is not shown: $(cat out)"
    shows "$PWD/private/work.c" || fail "root's own source is not shown: $(cat out)"
    shows /gone/key --source-map private || fail "a given folder is not used: $(cat out)"
    for path in private/key private/theirs.c tree/key.c; do
        if shows "$PWD/$path"; then fail "$path is shown"; fi
        assert_has out "it is private"
    done
    if shows /gone/key.c --source-map tree; then fail "a link out of a given folder is followed"; fi
}

fifo_in_a_binarys_place
fifo_for_split_dwarf
fifo_behind_a_dwz_file
debug_files_that_claim_too_much
cut_binary_in_a_containers_usr
private_files_as_source
