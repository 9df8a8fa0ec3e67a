#!/bin/bash
# The built-in codes and formulas, and libpfm's codes, against Intel's and Arm's own files.
# shellcheck source=tests/support/lib.sh
. "$SRCDIR/tests/support/lib.sh"

[[ -f ${HPC_VENDOR_DATA-}/intel/mapfile.csv && -d ${HPC_VENDOR_DATA-}/arm ]] ||
    skip "HPC_VENDOR_DATA names no folder with Intel's perfmon files in intel/ and Arm's telemetry files in arm/"

export XDG_CONFIG_HOME=$TMP
python3 "$SRCDIR/tests/libhpc/shortcuts/vendor_codes.py" "$HPC_VENDOR_DATA" "$SRCDIR/libhpc/shortcuts" \
    "$BUILDDIR/tests/libhpc/shortcuts/encodings"
