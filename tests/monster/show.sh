#!/bin/bash
# monster show, on runs whose every number is written here. It needs no counters.
# shellcheck source=tests/support/lib.sh
. "$SRCDIR/tests/support/lib.sh"

# saved_run RANK A...: a row a second, with b = 10, a level that rises, and a formula.
saved_run() {
    python3 - "$@" <<'END'
import json, sys
rank, *counts = map(int, sys.argv[1:])
print(json.dumps({"format": "monster-run", "version": 1, "target": "app", "rank": rank,
    "interval": 1, "constants": {"cores": 4}, "columns": [
    {"name": "a", "kind": "count"}, {"name": "ratio", "kind": "formula", "formula": "b/a"},
    {"name": "memory", "kind": "level", "unit": "B"},
    {"name": "b", "kind": "count", "hidden": True}]}))
for time, a in enumerate(counts, 1):
    print(json.dumps({"time": time, "seconds": 1,
        "values": {"a": a, "ratio": 10 / a, "memory": 1000 * time, "b": 10}}))
a, b = sum(counts), 10 * len(counts)
print(json.dumps({"end": {"seconds": len(counts),
    "values": {"a": a, "ratio": b / a, "memory": 0, "b": b}}}))
END
}
saved_run 0 10 10 40 40 100 200 >run.json
# shown COLUMN OPTION...
shown() {
    monster show run.json "${@:2}" -o shown.csv
    awk -F, -v name="$1" 'NR == 1 { while ($++at != name && at < NF); next } { print $at }' shown.csv |
        xargs
}

assert_equal "merged counts" "$(shown a -I 2s)" "20 80 300"
assert_equal "merged levels" "$(shown memory -I 2s)" "2000 4000 6000"
assert_equal "a merged formula" "$(shown ratio -I 3s --to 3s)" "0.5"
assert_equal "a range" "$(shown a --from 2s --to 5s)" "40 40 100"
assert_equal "a new shortcut" "$(shown x -s 'x=a*cores/seconds+b' -I 2s)" "60 180 620"
assert_equal "one over a saved formula" "$(shown y -s y=ratio*100 --to 3s)" "100 100 25"
monster show run.json -e b,a -s 'z=a+b' -o again.json
monster show again.json -I 0 --format csv >out
assert_equal "chosen columns, saved again" "$(xargs <out)" \
    "time,seconds,label,a,b,z,coverage,flags 6.000000000,6.000000000,,400,60,460,1,"
expect_status 125 monster show run.json -s x=c/a
assert_has err "'c'"
expect_status 125 monster show run.json -I 10ms
assert_has err 'only make them longer'
expect_status 125 monster show run.json -o run.json
assert_has err overwrite

# A formula's total is over the totals: 60/400, where the mean of its rows is 0.442.
monster show - --summary <run.json >out
assert_has out '^a +400 +66\.7 +10 +40 +200 +200$'
assert_has out '^ratio +0\.150 +0\.442 '
assert_has out '^memory +level +3\.50? kB'
assert_equal "the summary as CSV" "$(shown total --summary)" "400 0.15"
assert_equal "the total of a range" "$(shown total --summary --from 4s -e a)" "300"

monster show run.json --histogram a >out
assert_has out '^ +40 to 50 +2 █'
LC_ALL=C monster show run.json --graph a --histogram a >out
assert_lacks out '█|│'
assert_has out '^ +200 \+ {56,58}#+$'

# Ranks.
saved_run 1 100 >rank1.json
saved_run 2 50 50 >rank2.json
monster show run.json rank1.json rank2.json --format csv >out
assert_has out '^a,,100,200,400,100,rank 1,rank 0,3,$'

# Cut, damaged and foreign files.
head -c -150 run.json >cut.json
expect_status 3 monster show cut.json --summary
assert_has out '^a +200 '
assert_has err 'cut short.* 5 whole rows'
head -n 3 run.json | cat - run.json >joined.json
expect_status 3 monster show joined.json --summary
assert_has out '^a +20 '
assert_has err 'a file of its own'
sed '3s/values/valves/' run.json >damaged.json
expect_status 3 monster show damaged.json --summary
assert_has out '^a +390 '
assert_has err 'left out 1 damaged line, from line 3: it has no number for a'
{ printf '\xef\xbb\xbf'; sed 's/$/\r\n/' run.json; } >windows.json
assert_equal "with a BOM, CRLF and blank lines" "$(monster show windows.json)" "$(monster show run.json)"
sed '2i {"later":"a record of a later version"}' run.json >later.json
assert_equal "with an unknown record" "$(monster show later.json)" "$(monster show run.json)"
sed '1s/"version": 1/"version": 2/' run.json >newer.json
expect_status 125 monster show newer.json
assert_has err 'newer monster'
echo "[$(paste -sd , run.json)]" >array.json
expect_status 125 monster show array.json
assert_has err 'one JSON array'
sed '1s/"rank": 0/"rank": NaN/' run.json >nan.json
expect_status 125 monster show nan.json
assert_has err 'first line.*NaN'
expect_status 125 monster show run.json -s 'x=min(a,1,000)'
assert_has err 'numbers have no commas'
expect_status 125 monster show shown.csv
expect_status 125 monster show .
assert_has err 'Is a directory'
(
    is_sanitized || ulimit -v 200000
    expect_status 125 timeout 20 monster show /dev/zero
    assert_has err 'longer than the limit'
)
expect_status 125 sh -c 'monster show run.json >/dev/full'
assert_has err 'No space left'
(
    ulimit -f 1
    expect_status 125 monster show run.json -o large.svg
    assert_has err 'ulimit -f'
)

# Machine formats ignore a decimal comma.
if ! localedef -i de_DE -f ISO-8859-1 "$TMP/de_DE" 2>/dev/null; then
    skip_rest "cannot build a German locale; install locales"
fi
german() { LOCPATH=$TMP LC_ALL=de_DE "$@"; }
assert_equal "the locale's decimal sign" "$(german locale decimal_point)" ,
for format in csv json svg; do
    assert_equal "$format in German" \
        "$(german monster show run.json -s x=a*0.25 -I 1.5s --format "$format")" \
        "$(monster show run.json -s x=a*0.25 -I 1.5s --format "$format")"
done
german monster -e user-time -s half=0.5 -I 0.5s --format csv -- true 2>out
assert_has out '^0\.[0-9]{9},0\.[0-9]{9},,[0-9]+,0\.5,1,$'

# A short remnant is in the total and not in the statistics, but a level may peak in it.
# A thread goes by its name or its ID.
{
    echo '{"format":"monster-run","version":1,"interval":1,"split":"thread","columns":[
        {"name":"a","kind":"count"},{"name":"memory","kind":"level"}]}' | tr -d '\n'
    echo
    for time in 1 2; do
        echo '{"time":'$time',"seconds":1,"part":"my-app-7","values":{"a":100,"memory":5}}'
        echo '{"time":'$time',"seconds":1,"part":"other","values":{"a":0,"memory":0}}'
    done
    echo '{"time":2.01,"seconds":0.01,"part":"my-app-7","values":{"a":1,"memory":9},"last":true}'
    echo '{"end":{"seconds":2.01,"values":{"a":201,"memory":9}}}'
} >remnant.json
for part in my-app-7 my-app 7; do
    expect_status 0 monster show remnant.json --part $part --summary --format csv
    assert_has out '^a,,201,100,100,100,100,100,'
    assert_equal "the peak" "$(csv_column out maximum | tail -n 1)" 9
done

# Shortcuts are those of the CPU that measured the run, also after it is saved again.
printf '[cpu amd-19]\nwidth = 6 * a\n[cpu arm-41]\nwidth = 8 * a\n' >by-cpu
for cpu in amd-19-11-1:1206 arm-41-d40-r1p0:1608; do
    sed "1s/^{/{\"cpu\":\"${cpu%:*}\",/" remnant.json | monster show - -o again.json
    expect_status 0 monster show again.json --shortcut-file by-cpu -s width --format csv
    assert_equal "the width" "$(csv_sum out width)" "${cpu#*:}"
done
