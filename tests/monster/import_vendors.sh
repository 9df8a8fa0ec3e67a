#!/bin/bash
# The vendors' real files: what is imported must plan on a stand-in of each chip, with the files'
# encodings and the values of the files' formulas.
# shellcheck source=tests/support/lib.sh
. "$SRCDIR/tests/support/lib.sh"

[[ -d ${HPC_VENDOR_DATA-}/intel ]] ||
    skip "the vendors' files are not part of libhpc; set HPC_VENDOR_DATA to a folder with intel/ and arm/"
need python3
python3 "$SRCDIR/tests/monster/import_vendors.py" "$BUILDDIR/tests/monster/plan_names" "$HPC_VENDOR_DATA" ||
    fail "an import falls short"
[[ -d $HPC_VENDOR_DATA/linux ]] || skip_part "Linux's tables are not in $HPC_VENDOR_DATA/linux"
