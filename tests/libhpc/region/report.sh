#!/bin/bash
# Regions, as the environment sets them up and the report at exit shows them.
# shellcheck source=tests/support/lib.sh
. "$SRCDIR/tests/support/lib.sh"
need python3
need_perf
export HPC_EVENTS=page-faults HPC_OUTPUT=r.csv
unset HPC_REGION_OPTIONS

# cell REGION COLUMN [FILE]
cell() {
    awk -F, -v region="$1" -v name="$2" 'NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i }
        $1 == region { found = 1; print name in at ? $at[name] : "no such column" }
        END { if (!found) print "no such region" }' "${3-r.csv}"
}
# A sanitizer faults on memory of its own.
slack=0
if is_sanitized; then slack=200; fi
assert_faults() { assert_between "$1's $2" "$(cell "$1" "$2" "${4-r.csv}")" "$3" $(($3 + slack)); }

# With no settings: a table on stderr that has CPU time.
expect_status 0 env -u HPC_EVENTS -u HPC_OUTPUT markers begin=a touch=100 end=a
assert_has err '^a +1 +wall time'
assert_has err 'task-clock'
assert_has err 'An empty region \(not subtracted\): [0-9]'
assert_equal stdout "$(cat out)" ""

markers begin=a touch=100 begin=b touch=10 end=b begin=b touch=30 end=b end=a touch=7
assert_faults a page-faults 140
assert_faults a page-faults.exclusive 100
assert_faults b page-faults.minimum 10
assert_faults b page-faults.mean 20
assert_faults b page-faults.maximum 30

# What new names allocate is charged to no region, however deep they lie.
many_regions nested 3000
is_sanitized || assert_between "faults around 3,000 new names" "$(cell all page-faults)" 0 20

markers threads=4 [ repeat=25 [ begin=w touch=10 end=w ] ]
assert_equal calls "$(cell w calls)" 100
assert_faults w page-faults 1000
HPC_REGION_OPTIONS=' Threads, TARE ' markers threads=4 [ begin=w touch=10 end=w ]
assert_equal threads "$(csv_column r.csv tid | sort -u | wc -l)" 4
HPC_REGION_OPTIONS=tara expect_status 0 markers begin=w end=w
assert_has err "no option 'tara'"

# Misuse is reported, and the other regions stay right.
expect_status 0 markers begin=ok begin=a end=b touch=5 begin=c end=a end=c end=ok begin=open \
    threads=1 [ end=open ]
assert_has out "^end=b: region 'b' is not open"
assert_has out "^end=a: .*'c' was open inside it"
assert_has out "^end=open: .*not open on this thread"
assert_has err "region 'open' was left open"
assert_has err "region 'b' was ended with no begin"
assert_equal "calls of a" "$(cell a calls)" 1
assert_equal "faults of a region never ended" "$(cell open page-faults)" ""
assert_between "faults of ok" "$(cell ok page-faults)" 5 $((40 + slack))

# Awkward names in every format.
names=('a,b' 'say "x"' $'two\nlines' 'größe 世界' $'\e[31mred' 'x;y=<z>')
words=()
for name in "${names[@]}"; do words+=("begin=$name" "end=$name"); done
for output in n.csv n.JSON n.txt; do HPC_OUTPUT=$output markers "${words[@]}"; done
python3 - "${names[@]}" <<'END'
import csv, json, sys
assert [r["region"] for r in csv.DictReader(open("n.csv", newline=""))] == sys.argv[1:]
report = json.load(open("n.JSON"))
assert report["version"] == 1 and [r["region"] for r in report["regions"]] == sys.argv[1:]
assert report["regions"][0]["values"]["seconds"]["inclusive"] > 0
END
assert_has n.txt '^two\\nlines '
assert_has n.txt '^größe 世界 '
assert_lacks n.txt $'\e'

# Formulas, and events that cannot be counted.
HPC_EVENTS='page-faults,twice=2*page-faults' markers begin=a touch=50 end=a
assert_faults a twice 100
HPC_EVENTS=page-fualts timed expect_status 0 markers threads=3 [ begin=a sleep=20 end=a ]
assert_equal "lines about the typo" "$(grep -c 'keep only their times' err)" 1
assert_between seconds "$(cell a seconds)" 0.06 $((3 * elapsed_ms))e-3
for name in calls region coverage; do
    HPC_EVENTS="$name=page-faults+7" expect_status 0 markers begin=a end=a
    assert_has err "a column '$name' already"
    assert_equal "columns called $name" "$(head -n 1 r.csv | tr , '\n' | grep -cx "$name")" 1
done
HPC_EVENTS=x=1,x=2 expect_status 0 markers begin=a end=a
assert_has err "a column 'x' already"
HPC_EVENTS=page-faults,page-faults markers begin=a touch=50 end=a
assert_faults a page-faults 50
if ! has_pmu; then
    HPC_EVENTS=cycles,instructions,page-faults expect_status 0 markers threads=3 [ begin=a touch=5 end=a ]
    assert_equal "lines on stderr" "$(wc -l <err)" 1
    assert_has err 'without cycles, instructions: '
    assert_equal cycles "$(cell a cycles)" ""
    assert_faults a page-faults 15
fi

# A forked child reports separately, and never over its parent's file.
HPC_OUTPUT=f.csv expect_status 0 markers begin=early end=early begin=p touch=20 \
    fork [ begin=c touch=70 end=c end=p ] fork [ touch=1 ] end=p
assert_equal "complaints" "$(cat out err)" ""
assert_equal "the parent's regions" "$(csv_column f.csv region | xargs)" "early p"
assert_equal "the child's regions" "$(csv_column f.*.csv region)" c
assert_between "the child's faults" "$(cell c page-faults f.*.csv)" 70 $((80 + slack))

# Output names, and outputs that fail.
mkdir elsewhere
OMPI_COMM_WORLD_RANK=3 HPC_OUTPUT=%h-%r-%p.csv markers begin=a cd=elsewhere end=a &
wait $!
assert_has "$(uname -n)-3-$!.csv" '^a,1,'
for output in /dev/full missing/r.csv; do
    HPC_OUTPUT=$output expect_status 0 markers begin=kept end=kept
    assert_has err "cannot write.*here it is instead"
    assert_has err '^kept +1 '
done
