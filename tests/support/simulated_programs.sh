# shellcheck shell=bash
# The programs on which the simulator is measured. `programs SCALE` makes their inputs, and fills the
# array `commands`, by name. At a scale of 100, each runs for a few tenths of a second.
# shellcheck source=tests/support/record.sh
. "$SRCDIR/tests/support/record.sh"
has_simulator || skip "the simulator is not built"
need sqlite3 xz gcc /usr/bin/python3 valgrind

declare -A commands
# shellcheck disable=SC2034
five=(sqlite3 xz cc1 python3 multiply)

programs() {
    local cc1
    cc1=$(gcc -print-prog-name=cc1)
    sqlite_query $((3000 * $1)) >query.sql
    c_source $((3 * $1 / 5)) >source.c
    dd if="$cc1" of=data bs=10k skip=400 count="$1" status=none
    cat >words.py <<END
words = {}
for i in range($((10000 * $1))):
    key = str(i * 7919 % 50021)
    words[key] = words.get(key, 0) + len(key)
print(len(sorted(words.items(), key=lambda item: item[1])))
END
    export PYTHONHASHSEED=0
    # shellcheck disable=SC2034
    commands=([sqlite3]='sqlite3 -init query.sql :memory: .quit' [xz]='xz -6 -c data'
        [cc1]="$cc1 -quiet -O2 source.c -o /dev/null" [python3]='/usr/bin/python3 words.py'
        [multiply]="kernels multiply $(($1 < 100 ? 200 : 600))")
}

# The same caches for both, but for the second level, which cachegrind lacks.
cachegrind=(valgrind -q --tool=cachegrind --cachegrind-out-file=cachegrind.out)
# shellcheck disable=SC2034
cachegrind_with_model=("${cachegrind[@]}" --cache-sim=yes --branch-sim=yes '--I1=32768,8,64'
    '--D1=32768,8,64' '--LL=8388608,16,64')
# shellcheck disable=SC2034
same_geometry=(--model 'l1=32k/8,l2=1M/16,llc=8M/16')

# cachegrind_sum EVENT...: from the last run.
cachegrind_sum() {
    awk -v wanted=" $* " '$1 == "events:" { split($0, names) }
        $1 == "summary:" { for (i = 2; i <= NF; i++) if (index(wanted, " " names[i] " ")) sum += $i }
        END { printf "%.0f\n", sum }' cachegrind.out
}

# measure COMMAND...: sets $seconds and $user_seconds, the CPU time of it and its children, and
# $megabytes, the peak of the largest.
measure() {
    # shellcheck disable=SC2034
    read -r seconds user_seconds megabytes < <(/usr/bin/python3 -S -c 'import os, sys
quiet = [(os.POSIX_SPAWN_OPEN, 1, "/dev/null", os.O_WRONLY, 0), (os.POSIX_SPAWN_DUP2, 1, 2)]
_, status, use = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet), 0)
if status: sys.exit(f"{sys.argv[1:]} failed")
print(use.ru_utime + use.ru_stime, use.ru_utime, use.ru_maxrss // 1024)' "$@")
}

PATH=$BUILDDIR/tests/simulator:$PATH
