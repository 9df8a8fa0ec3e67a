#!/usr/bin/env bash
# HPC_SIMULATE reaches a program that was built without a thought of it, however it is linked.
. "$SRCDIR/tests/support/lib.sh"
has_simulator || skip "the simulator is not built"

cat >app.c <<'END'
#include <err.h>
#include <hpc/hpc.h>

#define RUN(instructions) __asm__ volatile("mov $" #instructions "/2, %%ecx; 1: dec %%ecx; jnz 1b" ::: "ecx", "cc")

int main(void)
{
    hpc_counters *const set = hpc_counters_open("instructions", NULL);
    struct hpc_value value;
    if (!set)
        errx(1, "%s", hpc_last_error());
    for (int i = 0; i < 3; i++) {
        hpc_counters_clear(set);
        hpc_counters_start(set);
        RUN(1000);
        hpc_counters_stop(set);
        hpc_counters_read(set, &value, 1);
        printf("%.0f\n", value.value);
    }
    hpc_counters_close(set);
    hpc_region_begin("region");
    RUN(2000);
    hpc_region_end("region");
    hpc_remote_start("span");
    RUN(3000);
    hpc_remote_stop();
    return 0;
}
END
$CC -O2 -I"$SRCDIR/include" -c app.c
read -ra cc <<<"$CC ${SANITIZE-}"
export HPC_EVENTS=instructions HPC_OUTPUT=regions.csv
check_counts() {
    assert_equal "unlike counts of $1" "$(sort -u out | wc -l)" 1
    assert_between "the bracket of $1" "$(head -1 out)" 1001 1011
    assert_between "the region of $1" "$(csv_column regions.csv instructions)" 2001 2011
    assert_equal "its flags" "$(csv_column regions.csv flags)" simulated
}

# A prefix that has been moved, with lazy binding.
mkdir -p prefix/{bin,lib/libhpc}
cp -P "$BUILDDIR"/libhpc/.libs/libhpc.so* prefix/lib/
cp "$BUILDDIR/simulator/libhpc-simulator.so" prefix/lib/libhpc/
"${cc[@]}" app.o -Lprefix/lib -lhpc -Wl,-rpath,"$TMP/prefix/lib",-z,lazy -o shared
HPC_SIMULATE=1 expect_status 0 ./shared
check_counts "the shared library"
HPC_SIMULATE=1 HPC_MODEL=reference HPC_OUTPUT=regions.json expect_status 0 ./shared
assert_has regions.json '"model":"reference"'
HPC_SIMULATE=1 HPC_MODEL=reference HPC_OUTPUT='' expect_status 0 ./shared
assert_has err '^Simulated \(reference\): instructions'

is_sanitized && skip_rest "the library is built with a sanitizer"
# In a launched command they use the simulator that is there, and the hook's own work is left out.
expect_status 0 monster --simulate --paused -e instructions -I 0 -o run.csv -- ./shared
check_counts "a launched command"
assert_between "the hook's span" "$(csv_column run.csv instructions)" 3001 3011

static=("$BUILDDIR/libhpc/.libs/libhpc.a" -lpfm -ldl -pthread)
"${cc[@]}" app.o "${static[@]}" -o prefix/bin/app
HPC_SIMULATE=1 expect_status 0 prefix/bin/app
check_counts "the static library"

"${cc[@]}" -static app.o "${static[@]}" -o prefix/bin/static 2>/dev/null ||
    skip_rest "there are no static libraries to link with"
HPC_SIMULATE=1 expect_status 1 prefix/bin/static
assert_has err 'a static program cannot load the simulator'
