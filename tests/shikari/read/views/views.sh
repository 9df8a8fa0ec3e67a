#!/usr/bin/env bash
# Every view of a recording whose split is known, in every format.
. "$SRCDIR/tests/support/report.sh"
need python3

recording shikari.data '#detail|path' '#mark|warm|60000000' '#point|heap|1000|4096' \
    'main:5;solve:10;step:20|40|cpu=0|label=load|path=/a' \
    'main:5;solve:11;solve:10;step:21|20|cpu=1|tid=101|thread=worker|path=/b' \
    'main:6;save:30;libc.so.6!write|30|cpu=1|pid=200|process=saver|path=/b' \
    'main:7|10|cpu=1'

assert_rows self,total,function,library \
    '60,60,step,app 30,30,write,libc.so.6 10,100,main,app 0,60,solve,app 0,30,save,app'
assert_rows function 'main step solve' --sort total -n 3
assert_rows function,self_percent 'step,60.0000 write,30.0000' --threshold 25%
assert_rows self,total,library '70,100,app 30,30,libc.so.6' --by library
assert_rows self,file '70,/src/app.c 30,' --by file
assert_rows self,function,file,line '40,step,/src/app.c,20 30,write,, 20,step,/src/app.c,21' --by line -n 3
assert_rows self,line '40,20 30, 20,21' --by address -n 3
assert_rows self,thread,tid '50,app,100 30,saver,200 20,worker,101' --by thread
assert_rows self,process,pid '70,app,100 30,saver,200' --by PROCESS
assert_rows self,cpu '60,1 40,0' --by cpu
assert_rows self,label '60, 40,load' --by label
assert_rows self,path '50,/b 40,/a 10,' --by path
assert_rows depth,function,self,total \
    '1,main,10,100 2,solve,0,60 3,step,40,40 3,solve,0,20 4,step,20,20 2,save,0,30 3,write,30,30' --view tree
assert_rows depth,function,total \
    '1,step,60 2,solve,60 3,main,40 1,write,30 2,save,30 3,main,30' --view heavy --threshold 30
assert_rows function,total 'main,100 solve,60 step,40' --view hot-path
assert_rows relation,function,total \
    'caller,main,60 caller,solve,20 itself,solve,60 callee,step,60 callee,solve,20' --callers solve --callees solve
assert_rows at,path,function,time '0.060000000,/b,write,1000000' --view log --since warm -n 1
assert_rows at,mark '0.060000000,warm' --view marks
assert_rows at,value,series '0.000001000,4096,heap' --view series
assert_rows self,function '30,save' --process saver --charge-library libc --focus save
assert_rows kind,name,value 'weight,samples,100 weight,time,100000000 detail,path, fact,command,app fact,event,cpu-clock fact,rate,1000 Hz binary,/bin/app, binary,/usr/lib/libc.so.6,' --view info

# JSON has a header and then the rows of the CSV; the table has the same rows too.
views=(flat tree heavy hot-path log marks series info)
for view in "${views[@]}"; do
    shikari report --view "$view" -n 0 -o "$view.csv"
    shikari report --view "$view" -n 0 -o "$view.json"
    shikari report --view "$view" -n 0 -o "$view.txt"
done
python3 - "${views[@]}" <<'PYTHON'
import csv, json, sys
for view in sys.argv[1:]:
    header, *rows = map(json.loads, open(view + ".json"))
    assert (header["version"], header["view"], header["total"], header["unit"]) == (1, view, 10**8, "ns")
    plain = list(csv.DictReader(open(view + ".csv")))
    assert len(rows) == len(plain) == len(open(view + ".txt").readlines()) - 4 > 0, view
    for row, cells in zip(rows, plain):
        assert list(row) == list(cells)
        for name, value in row.items():
            assert value == type(value)(cells[name]) if value is not None else not cells[name]
PYTHON
# branches FILE: the function column of a tree's table.
branches() { sed -En 's/.* ms  (.*[^ ]) +(app|libc.so.6)$/\1/p' "$1" | paste -sd/; }
# shellcheck disable=SC2016
assert_equal "the tree" "$(branches tree.txt)" 'main/|-solve/| |-step/| `-solve/|     step/`-save/    write'
# Where a tree is too deep for that, a function's only callee stands right below it.
chain=$(seq -s ';' -f 'f%g' 40)
recording deep.data "$chain;a;b|2" "$chain;c|1"
shikari report deep.data --view tree -o deep.txt
assert_equal "a deep tree" "$(branches deep.txt | sed 's/.*f39//')" '/  f40/  |-a/  | b/  `-c'

expect_status 0 shikari report
assert_has out '^100 samples of cpu-clock \(1000 Hz\), 3 threads in 2 processes$'
assert_has out '^60.0% +60.0 ms +60.0% +60.0 ms +step +app$'
assert_has out '^Libraries: app 70.0%, libc.so.6 30.0%$'
assert_has out '^Hot path \(40.0%\): main > solve > step$'
expect_status 0 shikari report --label load
assert_has out '^Showing 40.0 ms of 100 ms \(40.0%\)'
expect_status 0 shikari report --time 1s-
assert_has out 'filters leave no samples'

make_recording wide.data 5000 500 1
assert_between "lines of the default report" "$(shikari report wide.data | wc -l)" 15 22
expect_status 0 shikari report wide.data --view heavy
assert_has out 'left out; -n 0 shows all'
expect_status 0 shikari report wide.data --threshold 2.5
assert_has out '^The rows below 2.5% are left out.$'
assert_lacks out '-n 0'
expect_status 0 shikari report wide.data --view tree --threshold 0.1 -n 3
assert_has out 'below 0.1%, or past the limit of -n, are left out'

# A table by self has no room for mere callers, unless all rows are asked for.
recording one.data '_start;main;work|5'
for options in '' '--view flat' '-n 5'; do
    # shellcheck disable=SC2086
    expect_status 0 shikari report one.data $options
    assert_lacks out '% .* _start +app'
done
assert_has out 'no cost of their own are left out; --sort total'
for options in '-n 0' '--sort total'; do
    # shellcheck disable=SC2086
    expect_status 0 shikari report one.data $options
    assert_has out '% .* _start +app'
done

recording exact.data '#fact|rate|' '#fact|event|files' '#detail|call' 'main|3|call=sync' 'main|1|call=read'
expect_status 0 shikari report exact.data
assert_has out '^4 events \(files\); time: 4.00 ms$'
assert_has out '^By call: 75.0% sync, 25.0% read$'
recording exact.data '#fact|rate|'
expect_status 0 shikari report exact.data --view flat
assert_has out 'Nothing was recorded'
assert_lacks out 'function|-F'

for seconds in 1 9; do
    recording "idle$seconds.data" "#figure|duration|${seconds}000000000" '#figure|user-time|900000000' \
        '#figure|sampled-time|900000000' 'main|900'
    shikari report "idle$seconds.data" >"idle$seconds"
done
assert_has idle9 'Only 900 ms of CPU time in 9.00 s.*--preset wall'
assert_lacks idle1 waits

recording empty.data
for view in "${views[@]}"; do
    expect_status 0 shikari report empty.data --view "$view"
    assert_has out 'Nothing was sampled'
done

if localedef -i de_DE -f ISO-8859-1 "$TMP/comma" 2>/dev/null; then
    shikari report --threshold 0.5 --format csv >plain
    LOCPATH=$TMP LC_ALL=comma shikari report --threshold 0.5 --format csv | cmp - plain
else
    skip_part "cannot make a locale with decimal commas"
fi

# Awkward names stay text.
name='%3Da,%22b%22%3B%0A<script>%1b[31m%c3%a9%ff'
recording odd.data "#fact|command|$name" "#note|$name" "main;$name!$name|1|label=$name|process=$name"
for options in '' '--view tree' '--view log' '--view info' '--by process' '--focus nothing'; do
    status=0
    if [[ $options == --focus* ]]; then status=125; fi
    # shellcheck disable=SC2086
    expect_status $status shikari report odd.data $options
    cat err >>out
    assert_lacks out $'\e'
    assert_has out '\\n<script>\\x1b\[31mé\\xff'
done
shikari report odd.data -o odd.csv 2>err
shikari report odd.data -o odd.json 2>err
python3 - <<'PYTHON'
import csv, json
name = '=a,"b";\n<script>\x1b[31mé\\xff'
assert next(csv.DictReader(open("odd.csv", newline="")))["function"] == "'" + name
assert json.loads(open("odd.json").readlines()[1])["function"] == name
PYTHON

assert_refused 'did you mean --focus' report --fokus main
assert_refused 'no function matches "slove"; did you mean solve' report --focus slove
assert_refused 'no weight matches "bytes".*samples, time' report --weight bytes
assert_refused 'did you mean line' report --by lien
assert_refused 'are for the flat view' report --view tree --by library
assert_refused 'use flat, tree' report --view pie
assert_refused 'use table, csv or json' report --format xml
assert_refused 'needs a value' report --view
assert_refused 'one word too many' report a b
assert_refused 'did you mean report' reprot

for topic in '' report compare merge mining; do
    expect_status 0 shikari help $topic
    assert_between "lines of help $topic" "$(wc -l <out)" 5 24
    assert_between "columns of help $topic" "$(wc -L <out)" 40 80
    head -n 1 out >first
    assert_has first '^  .*shikari '
done

# Methods go by their short names, and marks are in order of time.
recording jit.data '#mark|late|2000' '#mark|early|1000' 'main;int F.fib(int)|1' \
    'main;JS%3a*fib a.js%3a1|2' 'main;JS%3a~fib a.js%3a1|4' 'main;JS%3a*fibonacci a.js%3a9|8'
assert_rows total 1 -i jit.data --focus F.fib
assert_rows total '4 2' -i jit.data --focus fib
assert_rows mark 'early late' -i jit.data --view marks

# A pause is no idleness.
busy=('#figure|duration|2000000000' '#figure|user-time|500000000' '#figure|sampled-time|500000000' 'main|500')
recording idle.data "${busy[@]}"
expect_status 0 shikari report idle.data
assert_has out 'Only 500 ms of CPU time in 2.00 s'
recording paused.data '#figure|paused|1500000000' "${busy[@]}"
expect_status 0 shikari report paused.data
assert_has out 'over 2.00 s \(1.50 s paused\)'
assert_lacks out 'of CPU time in'
