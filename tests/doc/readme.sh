#!/usr/bin/env bash
# The README's commands work, and every link in the manual leads somewhere.
. "$SRCDIR/tests/support/lib.sh"
need_perf

anchors() { sed -nE '/^#+ / { s/^#+ //; s/[^[:alnum:] -]//g; s/ /-/g; s/.*/\L&/p }' "$1"; }

for page in "$SRCDIR"/README.md "$SRCDIR"/doc/*/*.md; do
    while read -r link; do
        file=${page%/*}/${link%#*}
        [[ -e $file ]] || fail "$page links to the missing $link"
        [[ $link != *'#'* ]] || anchors "$file" | grep -x -- "${link#*#}" >/dev/null ||
            fail "$page links to the missing heading $link"
    done < <(matches -oE '\]\([^):#][^):]*' "$page" | cut -c3-)
done

printf '#!/bin/sh\nexec awk "BEGIN { for (i = 0; i < 3e6; i++) sum += i }"\n' >app
chmod +x app
# shellcheck disable=SC2016
sed -n '/^```sh$/,/^```$/ { /^`/!p }' "$SRCDIR/README.md" >steps.sh
expect_status 0 bash -e steps.sh
assert_has err 'page-faults'
assert_has out 'awk'
assert_has report.html 'awk'

# Those that need counters either run, or fail for want of them and not for their spelling.
sed -n '/^With hardware counters/,/^From C/p' "$SRCDIR/README.md" >with_counters
assert_has with_counters '^(monster|shikari) '
while read -r command; do
    status=0
    timeout 60 bash -c "${command/-d 10s/} $([[ $command == *' -- '* ]] || echo -d 100ms)" >out 2>err </dev/null ||
        status=$?
    ((status == 0 || status == 125)) || fail "'$command' exited $status: $(cat err)"
    ((status == 0)) || assert_has err 'hardware counters|memory.controller|paranoid|this (CPU|PMU)'
done < <(grep -E '^(monster|shikari) ' with_counters)
