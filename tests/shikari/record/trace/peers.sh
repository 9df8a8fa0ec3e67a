#!/usr/bin/env bash
# Totals on sqlite3, beside valgrind's and strace's.
. "$SRCDIR/tests/support/trace.sh"
need sqlite3 valgrind strace

query="create table t as with recursive n(i) as (select 1 union all select i + 1 from n where i < 20000)
    select i, printf('%020d', i * 7919 % 10007) as s from n; create index x on t(s); select count(*) from t;"

valgrind sqlite3 :memory: "$query" 2>&1 | tr -d , >valgrind.log
read -r blocks bytes < <(awk '/total heap usage/ { print $5, $9 }' valgrind.log)
trace allocations 0 -- sqlite3 :memory: "$query"
echo "valgrind: $blocks blocks, $bytes bytes; shikari: $(weigh allocations .), $(weigh bytes .)"
assert_between allocations "$(weigh allocations .)" $((blocks - 5)) $((blocks + 5))
assert_between bytes "$(weigh bytes .)" $((bytes - bytes / 1000)) $((bytes + bytes / 1000))
assert_equal "leaked bytes" "$(weigh leaked-bytes .)" 0

strace -y -o strace.log sqlite3 file.db "$query" >/dev/null
rm file.db
trace files 0 -- sqlite3 file.db "$query"
shikari report --view log --format csv >log.csv
paste <(csv_column log.csv call) <(csv_column log.csv path) >calls
for pair in 'open=openat' 'read=p?read' 'write=p?write' 'sync=f(data)?sync' 'stat=(newf|f|l)?stat'; do
    theirs=$(grep -Ec "^${pair#*=}.*file\.db" strace.log)
    echo "${pair%=*}: $theirs"
    assert_equal "${pair%=*} calls" "$(grep -c "^${pair%=*}.*file\.db" calls)" "$theirs"
done

# The argument leaves out a cycle with an owner, in which valgrind finds a second direct leak.
valgrind leak_shapes simple 2>&1 | tr -d , >valgrind.log
trace allocations 0 -- leak_shapes simple
for pair in direct=definitely indirect=indirectly; do
    read -r bytes blocks < <(awk -v kind="${pair#*=}" '$2 == kind { print $4, $7 }' valgrind.log)
    assert_equal "${pair%=*} bytes" "$(weigh leaked-bytes . --where "leak=${pair%=*}")" "$bytes"
    assert_equal "${pair%=*} blocks" "$(weigh leaked-blocks . --where "leak=${pair%=*}")" "$blocks"
done
