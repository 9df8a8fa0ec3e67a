# shellcheck shell=bash
# Other projects' programs at work, for the test and the benchmark of the preset heap-check.

# each_heap_program SCALE FUNCTION: calls FUNCTION NAME COMMAND... for each.
each_heap_program() {
    local script="import json, re
words = {str(i): [i, (i, str(i))] for i in range($1 * 5000)}
print(len(re.findall('[0-9]+', json.dumps(json.loads(json.dumps(words))))))"
    seq "$(($1 * 20000))" >before
    sed 's/77$/x/' before >after
    "$2" sqlite3 sqlite3 :memory: "create table t as with recursive n(i) as (select 1 union all
        select i + 1 from n where i < $1 * 20000) select i, hex(i * 7919 % 100003) as h from n;
        create index by_h on t(h); select count(distinct h), length(group_concat(h)) from t"
    "$2" python3 /usr/bin/python3 -c "$script"
    PYTHONMALLOC=malloc "$2" 'python3, PYTHONMALLOC=malloc' /usr/bin/python3 -c "$script"
    rm -rf history
    git init -q history
    cp before history/file
    git -C history add file
    cp after history/file
    "$2" git git -C history diff --patience --stat
}
