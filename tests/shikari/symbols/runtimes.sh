# shellcheck shell=bash disable=SC2119
# Programs in other languages show their own functions by name, on complete stacks.
. "$SRCDIR/tests/support/stacks.sh"

# profile PATTERN RECORD_ARGUMENT...: most of the time is on complete stacks that match.
profile() {
    local pattern=$1
    shift
    shikari record -e cpu-clock "$@" >out 2>err || fail "$(cat err)"
    read_stacks
    if [[ -s out ]]; then rm -f "/tmp/perf-$(head -1 out).map"; fi
    local all
    all=$(weight_of '.*')
    assert_between "share of '$pattern'" "$((100 * $(weight_of "[^[].*$pattern.*") / all))" 25 100
    assert_between "share of cut stacks" "$((100 * $(weight_of '\[truncated\].*') / all))" 0 5
}

if have node; then
    echo 'function spin(n) { let s = 0; for (let i = 0; i < n; i++) s += i % 7; return s; }
function outer() { for (let i = 0; i < 30; i++) spin(1e7); }
console.log("" + process.pid); outer();' >spin.js
    profile 'outer' --jit -- node spin.js
    assert_has folded 'spin .*spin\.js'
else
    skip_part "node is not installed"
fi

if have javac; then
    echo 'public class Spin { static long sum;
    static void spin() { for (int i = 0; i < 10000000; i++) sum += i % 7; }
    public static void main(String[] a) { System.out.println(ProcessHandle.current().pid());
        for (int i = 0; i < 60; i++) spin(); } }' >Spin.java
    javac Spin.java
    profile 'Spin\.spin' --jit -- java Spin
else
    skip_part "javac is not installed"
fi

if have go; then
    echo 'package main
func größe(s, i int) int { return (s + i) % 1000003 * 31 % 999983 }
//go:noinline
func cold(n int) (s int) { for i := 0; i < n; i++ { s = größe(s, i) }; return }
func main() { for i := 0; i < 4; i++ { cold(1e7) } }' >spin.go
    for flags in -ldflags= -ldflags=-s '-ldflags=-s -w -linkmode=external'; do
        mode=exe
        if [[ $flags == *external ]]; then mode=pie; fi
        GOCACHE=$PWD/cache GOFLAGS='' go build "$flags" -buildmode=$mode -o gospin spin.go
        profile 'main\.main;main\.cold;main\.größe' -- ./gospin
        shikari report --by line --format csv >lines
        assert_has lines 'main\.größe,.*spin\.go,2\b'
        shikari annotate --mode source main.cold >out
        assert_has out '%.*func cold'
    done
else
    skip_part "go is not installed"
fi

if have rustc; then
    echo 'mod work { #[inline(never)]
    pub fn spin(n: u64) -> u64 { (0..n).map(|i| std::hint::black_box(i) % 7).sum() } }
fn main() { std::hint::black_box(work::spin(std::hint::black_box(200_000_000))); }' >demo.rs
    rustc -O -g demo.rs
    profile 'demo::main;demo::work::spin' -- ./demo
else
    skip_part "rustc is not installed"
fi

echo 'namespace demo { template <class T> struct Ring { __attribute__((noinline)) void spin(T n)
    { for (volatile T i = 0; i < n;) i = i + 1; } }; }
int main(int n, char **) { demo::Ring<long>().spin(n * 200000000L); }' >ring.cc
for compiler in g++ clang++; do
    have "$compiler" || { skip_part "$compiler is not installed" && continue; }
    "$compiler" -O1 -g ring.cc -o ring
    profile 'main;demo::Ring<long>::spin\(long\)' -- ./ring
    shikari annotate --mode source 'demo::Ring<long>::spin' >out
    assert_has out '%.*volatile T i'
done
