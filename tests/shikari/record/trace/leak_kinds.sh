#!/usr/bin/env bash
# Direct and indirect leaks, and the first bytes of leaked blocks.
. "$SRCDIR/tests/support/trace.sh"
. "$SRCDIR/tests/support/report.sh"

# assert_kinds FUNCTION DIRECT INDIRECT
assert_kinds() {
    assert_equal "direct leaks of $1" "$(weigh leaked-bytes ";$1;" --where leak=direct)" "$2"
    assert_equal "indirect leaks of $1" "$(weigh leaked-bytes ";$1;" --where leak=indirect)" "$3"
    assert_weights "$1" leaked-bytes=$(($2 + $3)) live-bytes=$(($2 + $3))
}

trace allocations 0 -- leak_shapes
assert_kinds alone 1000 0
assert_kinds list_to_older 48 192
assert_kinds list_to_newer 64 256
assert_kinds two_owners 160 80
assert_kinds own_pointer 96 0
assert_kinds cycle_with_tail 112 336
assert_kinds owned_cycle 128 384
assert_report self,leak '2251,direct 1248,indirect' --by leak
assert_report self,leak '3509,' --by leak --weight peak-bytes
assert_refused 'record with --leak-contents' report --by contents
mv shikari.data plain.data

trace allocations 0 --leak-contents -- leak_shapes
assert_has err "holds the program's own data: up to 16 bytes"
assert_report self,leak '2251,direct 1248,indirect' --by leak
assert_equal "live bytes" "$(weigh live-bytes .)" 3509
expect_status 0 shikari report --by contents --focus texts
assert_has out ' 40 B +\|Secret\.\[2J",<\.\.\.\| 53656372 65741b5b 324a222c 3cff0000$'
assert_has out ' 3 B +\|hi\.\| 686900$'
assert_report self,contents '100,|xxxx| 78787878 50,' --by contents --focus many --weight leaked-blocks
assert_report self,contents '10,' --by contents --focus reachable --weight live-bytes
assert_equal "bytes that hold a word" "$(weigh leaked-bytes . --where 'contents=*Secret*')" 40

trace allocations 0 --leak-contents=3 --addresses -o short.data -- leak_shapes
assert_report self,contents '40,|Sec| 536563 3,|hi.| 686900' short.data --by contents --focus texts
assert_refused 'from 1 to 1024' record --preset allocations --leak-contents=2k -- true
assert_refused 'needs the leak search' record --preset files --leak-contents -- true

# The first release knew no kinds. Its recordings still merge with today's.
old=$SRCDIR/tests/fixtures/formats/recording-v1-merged.data
assert_refused 'does not tell direct leaks' report "$old" --by leak
expect_status 0 shikari merge plain.data "$old" -o both.data
assert_report self,leak '2251,direct 1248,indirect' both.data --by leak --process leak_shapes
expect_status 0 shikari merge "$old" plain.data -o both.data
assert_report self,size 1000,513-1024 both.data --by size --focus alone

# Unless it was asked for, no chunk holds the program's memory, as text or in hexadecimal.
have python3 || skip_rest "python3 is missing"
unpack() {
    python3 - "$1" <<'END'
import ctypes, struct, sys
zstd = ctypes.CDLL("libzstd.so.1")
data, at = open(sys.argv[1], "rb").read(), 12
while at < len(data):
    stored, size = struct.unpack_from("<II", data, at + 4)
    payload = ctypes.create_string_buffer(size)
    assert zstd.ZSTD_decompress(payload, ctypes.c_size_t(size), data[at + 20 :], ctypes.c_size_t(stored)) == size
    sys.stdout.buffer.write(payload.raw)
    at += 20 + stored
END
}
trace allocations 0 --addresses -o addresses.data -- leak_shapes
for file in shikari plain addresses; do
    unpack $file.data | tr -c '[:print:]' '\n' >$file.texts
    assert_has $file.texts list_to_older
done
assert_has shikari.texts Secret
assert_lacks plain.texts 'Secret|53656372'
assert_lacks addresses.texts 'Secret|53656372'
