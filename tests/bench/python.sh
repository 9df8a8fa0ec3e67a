#!/bin/bash
# The share of a Python script's stacks that reach its top level, and what --jit costs it.
# shellcheck source=tests/support/record.sh
. "$SRCDIR/tests/support/record.sh"
consumers=${HPC_CONSUMERS:-${XDG_CACHE_HOME:-$HOME/.cache}/libhpc/consumers}

cat >unparse.py <<'END'
import ast, os, pathlib
print(os.getpid())
for path in sorted(pathlib.Path(ast.__file__).parent.glob("*.py")):
    ast.unparse(ast.parse(path.read_bytes()))
END

for version in 3.12 3.13; do
    python=$consumers/python$version/bin/python3
    [[ -x $python ]] || skip "Python $version is not installed; run tests/support/install_consumers.sh"
    for _ in {1..5}; do
        timed "$python" unparse.py >out
        alone=$elapsed_ns
        shikari record -q --jit -- "$python" unparse.py >out
        rm -f "/tmp/perf-$(<out).map"
        shikari report --view info --format csv 2>/dev/null |
            awk -F, -v alone="$alone" '$2 == "duration" { print $3 / alone }'
    done >ratios
    shikari export --format folded --weight samples 2>/dev/null |
        awk -v version=$version -v ratio="$(median <ratios)" '{ all += $NF }
            /py::<module>:[^;]*unparse\.py/ { top += $NF }
            END { printf "Python %s: %.1f%% of all stacks reach the top level (target: 98%%); " \
                "it takes %.2f times as long\n", version, 100 * top / all, ratio }'
done
