# shellcheck shell=bash
# People see packages as libraries and one row for all of Node's tiers. Formats for programs keep
# the names that were recorded.
. "$SRCDIR/tests/support/report.sh"

app='[jit]!void App.main(java.lang.String[])'
put='[jit]!void java.util.HashMap.put(java.lang.Object)'
lock='[jit]!void java.util.concurrent.Lock.lock()'
recording java.data "main;[jit]!call_stub;$app|1" "main;[jit]!call_stub;$app;$put|2" \
    "main;[jit]!call_stub;$app;$put;$lock;libc.so.6!write|4" \
    "main;[jit]!call_stub;$app;$put;$lock|8" 'main;[jit]!void [Core] Net.Type::Run(int32)|16'
assert_rows library,self '[jit],27 libc.so.6,4 app,0' -i java.data --by library
assert_rows library,self \
    '[jit],16 java.util.concurrent,8 libc.so.6,4 java.util,2 [default package],1 app,0' \
    -i java.data --by library --jit-names
expect_status 0 shikari report -i java.data --view flat
assert_has out 'HashMap\.put.*  java\.util$'
expect_status 0 shikari report -i java.data --view info
assert_has out 'binary +\[jit\]'
assert_lacks out 'java\.util'

# All generated code has one colour, and so one entry in a picture's legend.
shikari export -i java.data --format svg >out
assert_equal "the legend" "$(sed -n 's/.*height="10".*>\(.*\)<\/text>/\1/p' out | LC_ALL=C sort | xargs)" \
    '[jit] app libc.so.6'

# A package asks for those names by itself, and [jit] still means all generated code.
assert_rows library,self '[jit],16 java.util.concurrent,8 libc.so.6,4 [default package],3 app,0' \
    -i java.data --by library --charge-library java.util
assert_rows library,self '[jit],16 [default package],11 libc.so.6,4 app,0' \
    -i java.data --by library --charge-library 'java.*'
assert_rows library,self 'app,27 libc.so.6,4' \
    -i java.data --by library --charge-library '[jit]' --jit-names
assert_refused 'no library matches "java.utl".*java\.util' \
    report -i java.data --format csv --charge-library java.utl

# One side of a comparison may lack the package.
recording new.data "main;[jit]!call_stub;$app|15"
expect_status 0 shikari compare java.data new.data --by library --charge-library 'java.*' --format csv
assert_equal "the rows of the package" "$(matches -cF '[default package]' out)" 1

script='/my%20app/a.js%3a'
top="[jit]!JS%3a~ ${script}1%3a1"
recording node.data "$top;[jit]!JS%3a~fib ${script}2%3a13|1" "$top;[jit]!JS%3a^fib ${script}2%3a13|2" \
    "$top;[jit]!JS%3a*fib ${script}2%3a13|4" "$top;[jit]!JS%3a%2b'fib ${script}2%3a13|8" \
    "$top;[jit]!JS%3a*fib ${script}9%3a5|3" "$top;[jit]!JS%3a*get size node%3afs%3a7%3a2|2" \
    "$top;[jit]!RegExp%3aa*|1"
assert_rows function,library,self \
    'JS:fib:2:13,a.js,15 JS:fib:9:5,a.js,3 JS:get size:7:2,node:fs,2 RegExp:a*,[jit],1 JS:anonymous:1:1,a.js,0' \
    -i node.data --jit-names
assert_rows self '8 4 3 2 1' -i node.data --focus fib
for name in fib JS:fib; do
    assert_rows self '15 3' -i node.data --focus $name --jit-names
done
assert_rows self 4 -i node.data --focus 'JS:*fib /my app/a.js:2:13'
assert_rows self 15 -i node.data --focus 'JS:*fib /my app/a.js:2:13' --jit-names
shikari export -i node.data --format folded >out
assert_has out 'JS:\^fib /my app/a\.js:2:13 '
for format in svg html; do
    shikari export -i node.data --format $format >out
    assert_has out 'JS:fib:2:13'
done

recording node.data '[jit]!JS%3a~made %3a3%3a20|1' '[jit]!JS%3a*made %3a3%3a20|2'
assert_rows function,library,self 'JS:made:3:20,[eval],3' -i node.data --jit-names

module='[jit]!py%3a%3a<module>%3a/src/a.py'
recording shikari.data "main;eval;$module;eval;[jit]!py%3a%3aA.run%3a/lib/b.py;eval;libc.so.6!read|4" \
    "main;eval;$module;eval|2" 'main;start|1'
shikari export --format folded --weight samples --charge-native --jit-names | LC_ALL=C sort >out
assert_equal "Python's frames" "$(<out)" $'[other] 1\npy::<module> 2\npy::<module>;py::A.run 4'
for name in A.run py::A.run; do
    assert_rows function,self 'py::A.run:/lib/b.py,4' --charge-native --focus $name
done
assert_rows function,library,self 'py::A.run,b.py,4' --charge-native --focus run --jit-names

recording shikari.data 'main;work|1'
assert_refused 'no generated code.*--jit' report --charge-native
