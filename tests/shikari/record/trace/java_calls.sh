#!/usr/bin/env bash
# The preset calls with --jit: exact counts and callers of Java methods.
# shellcheck disable=SC2016 # the names of nested classes hold a dollar sign
. "$SRCDIR/tests/support/java.sh"
compile_java Calls
calls=(shikari record --preset calls --jit)

# Each stack as main;hot;leaf, and its count.
list_paths() {
    shikari export --format folded --weight calls 2>/dev/null |
        sed -E 's/[^ ;]+ demo\.(Calls[.$])?//g; s/\([^)]*\)//g' | LC_ALL=C sort >paths
}
calls_of() { awk -v leaf="(^|;)$1\$" '$1 ~ leaf { sum += $2 } END { print sum + 0 }' paths; }

expect_status 3 "${calls[@]}" -- java -Xss256k demo.Calls
assert_equal "the program's output" "$(<out)" 506828
list_paths
assert_equal "calls of fib(20)" "$(calls_of fib)" 21891
assert_between "calls until the stack overflows" "$(calls_of endless)" 100 100000
diff - <(grep -v -e 'fib;fib' -e 'endless;endless' paths) <<'EOF' || fail "the paths differ"
main 1
main;Sized.<init> 1
main;catcher 2000
main;catcher;after 2000
main;catcher;thrower 2000
main;catcher;thrower;thrower 2000
main;catcher;thrower;thrower;thrower 2000
main;catcher;thrower;thrower;thrower;thrower 2000
main;caughtByTheJdk 1
main;caughtByTheJdk;Sized.<init> 1
main;caughtByTheJdk;Sized.<init>;Sized.<init> 1
main;caughtByTheJdk;after 1
main;caughtByTheJvm 1
main;caughtByTheJvm;Broken.<clinit> 1
main;caughtByTheJvm;Broken.<clinit>;leaf 1
main;caughtByTheJvm;after 1
main;countDown 1
main;fib 1
main;hot 1
main;hot;leaf 1000000
main;lambdas 1
main;lambdas;lambda$lambdas$0 3
main;lambdas;lambda$lambdas$0;leaf 3
main;leave 1
main;overflow 1
main;overflow;after 1
main;overflow;endless 1
main;runTasks 1
main;switches 7
task 20
task;yielder 2000
task;yielder;after 2000
EOF
expect_status 0 shikari report
assert_has out "counts are exact, but its times overstate"

# The JVM has loaded ArrayList before the agent can act. The verifier checks the JDK's classes too.
# From Java 21, some of them run while a virtual thread is being mounted.
expect_status 3 "${calls[@]}" --classes 'demo.Calls$Siz*,java,jdk' --classes demo.Call -- \
    java -Xverify:all demo.Calls
assert_has err "No class that was loaded matches --classes demo.Call\."
list_paths
assert_equal "calls of a class that is not chosen" "$(calls_of fib)" 0
assert_has paths '^Sized.<init>;void java.util.ArrayList.<init> 1$'

# An exception still names its line, and a method with no room for probes still runs.
{
    echo 'public class Long { static int n; static void big() {'
    printf 'n++;%.0s' {1..8191}
    echo '} public static void main(String[] arguments) { big(); if (n < 0) return;'
    echo 'throw new Error("n is " + n); } }'
} >Long.java
expect_status 1 "${calls[@]}" -- java -XX:TieredStopAtLevel=1 Long.java
assert_has err 'Error: n is 8191'
assert_has err 'Long.main\(Long.java:3\)'
assert_has err 'Long has 1 method that is too long for probes'
list_paths
assert_equal "the paths of a source file, without the compiler's" "$(<paths)" 'void Long.main 1'

expect_status 125 "${calls[@]}" --classes demo.Missing -- java demo.Calls
assert_has err 'no class that the program loaded matches --classes demo.Missing'
expect_status 125 "${calls[@]}" -- java -version
assert_has err "loaded no class but the JDK's"
expect_status 125 shikari record --preset calls -- java -version
assert_has err 'add --jit'
assert_lacks err finstrument
for list in 'a,,b' '*.Main' 'a b' demo.; do
    expect_status 125 "${calls[@]}" --classes "$list" -- java demo.Calls
    assert_has err 'is no class or package'
done
expect_status 125 shikari record --jit --classes demo -- java demo.Calls
assert_has err 'for --preset calls --jit'
expect_status 125 "${calls[@]}" -p $$
assert_has err 'cannot attach'
