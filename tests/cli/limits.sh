#!/usr/bin/env bash
# Each stated limit, through the tools: an input at the limit works, and one past it is refused by
# name. Small inputs that expand are here too. All run under a cap on memory and CPU time.
. "$SRCDIR/tests/support/lib.sh"
need python3

# A sanitizer reserves terabytes of addresses, so it watches the memory itself.
capped() (
    if is_sanitized; then
        ulimit -t 60
        export ASAN_OPTIONS=${ASAN_OPTIONS-}:hard_rss_limit_mb=4000
    else
        ulimit -t 10 -v "${MEGABYTES:-500}000"
    fi
    exec "$@"
)
works() { expect_status 0 capped "$@"; }
# refused MESSAGE COMMAND...
refused() {
    expect_status "${STATUS:-125}" capped "${@:2}"
    assert_has err "$1"
}

# repeat COUNT TEXT [SEPARATOR]: any %g in the text is its number, from 1.
repeat() {
    TEXT=$2 awk -v count="$1" -v separator="${3-}" 'BEGIN { parts = split(ENVIRON["TEXT"], part, "%g")
        for (i = 1; i <= count; i++) {
            printf "%s%s", (i > 1 ? separator : ""), part[1]
            for (j = 2; j <= parts; j++) printf "%d%s", i, part[j]
        } }'
}
# fill COUNT CHARACTER
fill() { head -c "$1" /dev/zero | tr '\0' "$2"; }

# saved_run COLUMNS [MORE OF THE HEADER]: of one row, in which each column is 1.
saved_run() {
    local values
    values=$(repeat "$1" '"c%g":1' ,)
    echo "{\"format\":\"monster-run\",\"version\":1,${2-}" \
        "\"columns\":[$(repeat "$1" '{"name":"c%g","kind":"count"}' ,)]}"
    echo "{\"time\":1,\"seconds\":1,\"values\":{$values}}"
    echo "{\"end\":{\"seconds\":1,\"values\":{$values}}}"
}

count=(monster -I 0 -o counts.csv)
# computes VALUE OPTION...: that of the column x.
computes() {
    works "${count[@]}" "${@:2}" -- true
    assert_equal x "$(sed -n 2p counts.csv | cut -d , -f 4)" "$1"
}
not_computed() { refused "$1" "${count[@]}" "${@:2}" -- true; }

lists_and_formulas() {
    computes 7 -s "x=7,$(repeat 1023 'c%g=%g' ,)"
    not_computed 'at most 1024' -s "x=7,$(repeat 1024 'c%g=%g' ,)"
    computes 7 -s "x=$(fill 99 '(')7$(fill 99 ')')"
    not_computed 'more than 100 deep' -s "x=$(fill 100 '(')7$(fill 100 ')')"
    computes 4094 -s "x=-$(repeat 4096 1 +)"
    not_computed 'more than 8192 terms' -s "x=$(repeat 4097 1 +)"
    not_computed 'unknown event' -e "$(fill 1023 x)"
    not_computed 'at most 1023 characters' -e "$(fill 1024 x)"
    not_computed 'at most 32 terms' -e "software/$(repeat 33 config=2 ,)/"
    not_computed 'at most 4096 events' -s "x=$(repeat 4096 '{mem:%g:x}' +),y={mem:0:x}"
}

shortcut_files() {
    local own=(--shortcut-file own -s x)
    { echo 'x = 7' && fill $(((8 << 20) - 6)) '#'; } >own
    computes 7 "${own[@]}"
    echo >>own
    not_computed 'own is larger than' "${own[@]}"
    not_computed 'zero is larger than' --shortcut-file /dev/zero -s x

    # The built-in definitions count too.
    { repeat 15000 'a-long-name-%g = %g' '\n' && echo && echo 'x = a-long-name-15000'; } >own
    computes 15000 "${own[@]}"
    repeat 16385 'a%g = 1' '\n' >own
    not_computed 'at most 16384 definitions' "${own[@]}"

    printf 'x = 7\nunit: %s\n' "$(fill 4089 u)" >own
    computes 7 "${own[@]}"
    printf 'x = 7\nunit: %s\n' "$(fill 4090 u)" >own
    not_computed 'own:2: .* at most 4095 bytes' "${own[@]}"
    printf '[cpu %s]\nx = 7\n' "$(fill 1019 '*')" >own
    computes 7 "${own[@]}"
    printf '[cpu %s]\nx = 7\n' "$(fill 1020 '*')" >own
    not_computed 'own:1: .* at most 1023 characters' "${own[@]}"
}

# chain COUNT LINE: that many lines, in which THIS and NEXT are names from s0 on.
chain() {
    local i line
    for ((i = 0; i < $1; i++)); do
        line=${2//THIS/s$i}
        echo "${line//NEXT/s$((i + 1))}"
    done
}

shortcuts_that_expand() {
    local own=(--shortcut-file own -s s0)
    { chain 16 'set THIS = NEXT' && echo 's16 = 7'; } >own
    computes 7 "${own[@]}"
    { chain 17 'set THIS = NEXT' && echo 's17 = 7'; } >own
    not_computed 'nested more than 16 deep' "${own[@]}"
    { chain 60 'THIS = NEXT + NEXT' && echo 's60 = 1'; } >own
    not_computed 'more than 8192 terms' "${own[@]}"
    { chain 15 "set THIS = $(repeat 100 NEXT ,)" && echo 's15 = 1'; } >own
    not_computed 'at most 1024 columns' "${own[@]}"
    { chain 40 $'THIS = NEXT\nTHIS = NEXT' && echo 'unavailable s40: never'; } >own
    not_computed 'more than 50000 names' "${own[@]}"

    echo "long = 1.$(fill 1000000 0)" >own
    computes 8 --shortcut-file own -s "x=$(repeat 8 long +)"
    not_computed 'more than 8 MiB' --shortcut-file own -s "x=$(repeat 4000 long +)"
    # Each use of the name passes over all of its definitions for other machines.
    { echo "[soc $(repeat 300 x ' ')]" && repeat 3000 'one = 0' '\n' && printf '\n[any]\none = 1\n'; } >own
    computes 1000 --shortcut-file own -s "x=$(repeat 1000 one +)"
}

saved_runs() {
    saved_run 1024 >run.json
    works monster show run.json --summary --format csv
    assert_has out '^c1024,,1,'
    refused 'at most 1024 columns' monster show run.json -s x=1
    saved_run 1025 >run.json
    refused 'at most 1024 columns' monster show run.json

    local room=$(((1 << 20) + 1 - $(saved_run 1 | sed -n 1p | wc -c)))
    saved_run 1 "$(fill "$room" ' ')" >run.json
    works monster show run.json
    saved_run 1 "$(fill $((room + 1)) ' ')" >run.json
    refused 'line 1 is longer than the limit of 1048576 bytes' monster show run.json
    saved_run 1 "\"later\":$(fill 500000 '[')" >run.json
    refused 'maximum parsing depth' monster show run.json

    saved_run 1 "\"constants\":{$(repeat 257 '"k%g":%g' ,)}," >run.json
    works monster show run.json -s x=k256 --format csv
    assert_has out ',1,256,'
    refused "'k257' was not measured" monster show run.json -s x=k257

    saved_run 1024 | sed "1s/\"count\"/\"formula\",\"formula\":\"c1,c2\"/g" >run.json
    works monster show run.json --format json
    assert_has out 'c64 cannot be computed over several rows: its formula is a list'
    assert_has out 'later formulas were not tried'
}

command_lines() {
    refused 'CPU 65535 is offline' monster -C 65535 -d 1ms
    refused 'not a list of CPUs' monster -C 0-65536 -d 1ms
    refused 'from 1 to 1000000' monster -r 1000001 -- true
    works monster -e user-time -p "$(repeat 10000 $$ ,)" -d 1ms
    saved_run 65 >run.json
    works monster show run.json --graph "$(repeat 64 c%g ,)"
    refused 'at most 64' monster show run.json --graph "$(repeat 65 c%g ,)"

    local steps
    read -ra steps <<<"$(repeat 256 --collapse-recursion ' ')"
    forge recursion 3
    works shikari report "${steps[@]}"
    refused 'more than 256 mining steps' shikari report "${steps[@]}" --fold-chains
}

preset_files() {
    local list=(shikari record --preset-file own --list-presets) built_in
    built_in=$(shikari record --list-presets | tail -n +2 | grep -c '^[a-z]')
    repeat $((1000 - built_in)) 'p%g = waits' '\n' >own
    works "${list[@]}"
    repeat $((1001 - built_in)) 'p%g = waits' '\n' >own
    refused 'more than 1000 presets' "${list[@]}"
    repeat 256 "$(fill 4095 '#')" '\n' >own
    echo >>own
    works "${list[@]}"
    echo >>own
    refused 'own is larger than' "${list[@]}"
    fill 4096 '#' >own
    works "${list[@]}"
    fill 4097 '#' >own
    refused 'own:1: the line is longer than 4096 bytes' "${list[@]}"
}

forge() { python3 -S "$SRCDIR/tests/support/forge_recording.py" "$@" >shikari.data; }
# holds KIND MOST EXCESS: leaves the one at the limit in full.data.
holds() {
    forge "$1" "$2"
    works shikari report
    mv shikari.data full.data
    forge "$1" $(($2 + 1))
    STATUS=3 refused "goes past a limit, with $3" shikari report
}

recordings() {
    holds weights 64 'more than 64 weights'
    holds details 8 'more than 8 details'
    holds series 256 'more than 256 series'
    holds text 65535 'a text of more than 65535 bytes'
    holds inlines 255 'more than 255 functions in a frame'
    holds code $((1 << 20)) 'more than 1 MiB in a piece of code'
    holds lines $((1 << 18)) 'more than 2\^18 rows'
    holds references $((1 << 18)) 'more than 2\^18 rows'
    holds payload $((16 << 20)) 'a chunk of more than 16 MiB'
    holds ratio 100 'a chunk of .* 100 times its stored size'
    holds origins $((1 << 20)) 'more than 2\^20 merged recordings'
    forge notes 1025
    works shikari report
    assert_equal notes "$(grep -c '^Note: f[0-9]' out)" 1024
    refused 'limit of 1048576 recordings' shikari merge shikari.data full.data -o more.data
}

# With a sample at every depth, so that work for each frame of each stack would take minutes.
deep_stacks() {
    local csv=(shikari report --format csv)
    forge recursion 65537
    refused 'a stack of over 65536 frames' shikari report
    forge recursion 65536
    works "${csv[@]}" --view heavy
    assert_equal "the last row" "$(tail -n 1 out | cut -d , -f 2,5)" 64513,1024
    assert_has err 'stops at a depth of 1024'
    works "${csv[@]}" --view heavy --collapse-recursion
    assert_equal "its rows" "$(tail -n +2 out | cut -d , -f 2,3 | xargs)" 65536,f0

    forge chain 65536
    works "${csv[@]}" --view tree --collapse-recursion
    assert_equal "the last row" "$(tail -n 1 out | cut -d , -f 2,3,5)" 1,f65535,65536
    works "${csv[@]}" --view heavy -n 3
    assert_equal "its rows" "$(tail -n +2 out | cut -d , -f 3 | xargs)" 'f0 f1 f0'
    refused 'no function matches' shikari report --focus "$(fill 100000 f)"
    forge inlined-chain 4096
    works "${csv[@]}"
    assert_has out '^4096,4096,f0,'
}

regions() {
    export HPC_EVENTS=x=1 HPC_OUTPUT=regions.csv
    works markers "begin=$(fill 4095 n)" "end=$(fill 4095 n)" "begin=$(fill 4096 n)"
    assert_has regions.csv '^n{4095},1,'
    assert_equal "calls that failed" "$(grep -c 'at most 4095 bytes' out)" 1
    works many_regions nested 65535
    assert_equal "regions that ended" "$(grep -Ec '^(all|r[0-9]+),1,' regions.csv)" 65536
    STATUS=1 refused "r49150: region 'r49150' is not open" many_regions nested 65536
}

# These take a sanitizer long, and one needs the cap that it cannot have.
largest_counts() {
    { saved_run 1 '"split":"thread",' | sed -n 1p &&
        repeat 262146 '{"time":1,"seconds":1,"part":"p%g","values":{"c1":1}}' '\n'; } >run.json
    expect_status 3 capped monster show run.json -I 0 --format csv
    assert_has out ',p262144,1,'
    assert_has out ',other,2,'

    forge chain 65536
    MEGABYTES=1500 refused 'more than 10000000 rows.*--threshold' shikari report --format csv --view heavy
    forge bomb 20
    MEGABYTES=100 refused 'out of memory' shikari report

    HPC_EVENTS=x=1 MEGABYTES=1000 STATUS=1 refused 'r999999: this thread has used 1000000 region names' \
        many_regions unended 1000000
}

lists_and_formulas
shortcut_files
shortcuts_that_expand
saved_runs
command_lines
preset_files
recordings
deep_stacks
regions
is_sanitized || largest_counts
