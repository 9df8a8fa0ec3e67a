#!/usr/bin/env bash
# What a bracket and a read cost, beside PAPI and the bare system call.
# shellcheck source=tests/support/lib.sh
. "$SRCDIR/tests/support/lib.sh"

need_perf
[[ -x $BUILDDIR/tests/bench/count_cost ]] || skip "PAPI is not installed (libpapi-dev)"
"$BUILDDIR/tests/bench/count_cost"
