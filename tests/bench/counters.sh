#!/usr/bin/env bash
# What a bracket and a read cost, beside PAPI and the bare system call.
# shellcheck source=tests/cli/lib.sh
. "$SRCDIR/tests/cli/lib.sh"

need_perf
[[ -x $BUILDDIR/tests/bench/count-cost ]] || skip "PAPI is not installed (libpapi-dev)"
"$BUILDDIR/tests/bench/count-cost"
