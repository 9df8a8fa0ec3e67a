# shellcheck shell=bash disable=SC2119
# Python's functions are on whole stacks, and a Python that cannot name them says so.
. "$SRCDIR/tests/support/stacks.sh"
consumers=${HPC_CONSUMERS:-${XDG_CACHE_HOME:-$HOME/.cache}/libhpc/consumers}

cat >app.py <<'END'
import mmap, os
def touch(pages):
    for at in range(0, len(pages), mmap.PAGESIZE):
        pages[at] = 1
def descend(depth, pages):
    return descend(depth - 1, pages) if depth else touch(pages)
def keep():
    return [bytes(1234) for _ in range(77)]
def fib(n):
    return n if n < 2 else fib(n - 1) + fib(n - 2)
print(os.getpid())
descend(2, mmap.mmap(-1, 40 * mmap.PAGESIZE, flags=mmap.MAP_PRIVATE))
keep()
fib(int(os.environ.get("N", 1)))
END

# record_app RECORD_ARGUMENT...
record_app() {
    expect_status 0 shikari record --jit "$@" app.py
    rm -f "/tmp/perf-$(<out).map"
    tr -s ' \n' ' ' <err >message
}

check_python() {
    record_app "${every_fault[@]}" -- "$1"
    assert_lacks message 'named no Python|cannot name'
    read_stacks --charge-native --jit-names
    assert_stack 'py::<module>;py::descend;py::descend;py::descend;py::touch' 40

    N=29 record_app -e cpu-clock -F 4000 -- "$1"
    read_stacks --jit-names --keep fib
    assert_between "share of stacks that reach the script" \
        "$((100 * $(weight_of '_start;.*;py::<module>;.*') / $(weight_of '.*')))" 98 100

    PYTHONMALLOC=malloc record_app --preset allocations -- "$1"
    shikari export --format=folded --weight allocations --charge-native --jit-names \
        --where size=1025-2048 >folded
    assert_stack 'py::<module>;py::keep' 77

    record_app -e cpu-clock -- "$1" -I
    assert_has message 'named no Python function.*-X perf'
}

for version in 3.12 3.13; do
    python=$consumers/python$version/bin/python3
    if [[ -x $python ]]; then
        check_python "$python"
    else
        skip_part "Python $version is not installed; run tests/support/install_consumers.sh"
    fi
done

if [[ $(/usr/bin/python3 -c 'import sys; print(sys.version_info < (3, 12))') == True ]]; then
    record_app "${every_fault[@]}" -- /usr/bin/python3
    assert_has message 'cannot name its Python functions.*3\.12 and later can'
else
    skip_part "the system's Python is not older than 3.12"
fi
