#!/bin/bash
# What --jit costs Node, in its start and in steady work, and how much of that work has a line.
# shellcheck source=tests/support/record.sh
. "$SRCDIR/tests/support/record.sh"
need node

echo 'console.log(String(process.pid));' >start.js
cat >work.js <<'END'
console.log(`${process.pid}`);
const fib = (n) => (n < 2 ? n : fib(n - 1) + fib(n - 2));
fib(41);
END

for script in start.js work.js; do
    for _ in {1..5}; do
        timed node $script >out
        alone=$elapsed_ns
        shikari record -q --jit -- node $script >out 2>/dev/null
        rm -f "/tmp/perf-$(<out).map"
        shikari report --view info --format csv 2>/dev/null |
            awk -F, -v alone="$alone" '$2 == "duration" { print ($3 - alone) / 1e6 }'
    done >delays
    printf '%s takes %.0f ms longer under --jit; alone it takes %d ms\n' $script \
        "$(median <delays)" $((alone / 1000000))
done
shikari report --by line --weight samples --format csv 2>/dev/null |
    awk -F, '/JS:/ { all += $1 } /JS:.*\.js,[0-9]/ { lines += $1 }
        END { printf "%.1f%% of the samples in JavaScript have a line\n", 100 * lines / all }'
