#!/bin/bash
# On a real program, monster's rows add up to what perf stat counts.
# shellcheck source=tests/support/lib.sh
. "$SRCDIR/tests/support/lib.sh"
need sqlite3 perf
need_perf
perf stat -e page-faults true 2>err || skip "perf does not work here: $(head -n 1 err)"

query='CREATE TABLE t AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 100000)
SELECT i, printf("%080d", i * 7919 % 1000003) AS text FROM n;
CREATE INDEX by_text ON t(text); SELECT count(DISTINCT text) FROM t;'

perf stat -x, -e page-faults -o perf.csv sqlite3 :memory: "$query" >/dev/null
monster -e page-faults -I 10ms -o rows.csv -- sqlite3 :memory: "$query" >out 2>err
assert_equal "the query's result" "$(cat out)" 100000
theirs=$(awk -F, '/page-faults/ { print $1 }' perf.csv)
ours=$(csv_sum rows.csv page-faults)
echo "page faults: monster $ours in $(($(wc -l <rows.csv) - 1)) rows, perf stat $theirs"
assert_between "monster's page faults" "$ours" $((theirs * 98 / 100)) $((theirs * 102 / 100))
