#!/bin/bash
# monster list and monster info, and the user's shortcut files.
# shellcheck source=tests/support/lib.sh
. "$SRCDIR/tests/support/lib.sh"

# ask FILE EXPRESSION: the JSON is `j`, and its entries by name are `e`.
ask() {
    python3 -c 'import json, sys
j = json.load(open(sys.argv[1]))
e = {entry["name"]: entry for entry in j.get("entries", [])}
print(eval(sys.argv[2]))' "$@"
}

expect_status 0 monster info --format json
assert_equal CPUs "$(ask out 'len(j["cpus"])')" "$(getconf _NPROCESSORS_ONLN)"
assert_equal kernel "$(ask out 'j["kernel"]')" "$(uname -r)"
has_pmu || assert_equal hardware "$(ask out 'j["can_measure"]["hardware"]["available"]')" False
expect_status 0 restricted seccomp monster info
assert_has out 'no +software events'
assert_has out 'seccomp filter'

expect_status 0 monster list cpi
assert_has out '= cycles / instructions'
assert_lacks out 'Page faults'
expect_status 0 monster list --names '*-FAULTS'
assert_equal names "$(head -2 out | xargs)" 'page-faults minor-faults'
expect_status 0 monster list cylces
assert_has err 'did you mean cycles'
expect_status 125 monster list --format csv
expect_status 125 monster info --bogus
expect_status 125 sh -c 'monster list >/dev/full'

mkdir -p "$XDG_CONFIG_HOME/libhpc"
printf 'twice = 2 * page-faults\r\n  unit: half-pages\r\n  description: \e[31m"red"\r\n' \
    >"$XDG_CONFIG_HOME/libhpc/shortcuts"
echo 'thrice = 1.5 * twice' >named
echo 'loop = 1 + loop' >flagged
HPC_SHORTCUTS=named expect_status 0 monster list --shortcut-file flagged --format json
mv out list.json
assert_equal unit "$(ask list.json 'e["twice"]["unit"]')" half-pages
assert_equal formula "$(ask list.json 'e["thrice"]["formula"]')" '1.5 * twice'
assert_equal cycle "$(ask list.json '"in terms of itself" in e["loop"]["reason"]')" True
expect_status 0 monster list twice
assert_has out '"red"'
assert_lacks out $'\e'

need_perf
HPC_SHORTCUTS=named monster -e page-faults -s thrice -I 0 -o run.csv -- true
assert_equal thrice "$(csv_sum run.csv thrice)" $((3 * $(csv_sum run.csv page-faults)))

# What is listed as available can be counted, and what is not cannot. A real CPU has too many
# events of its own for one run.
names() { ask list.json "' '.join(n for n in e if e[n]['available'] is $1 and e[n]['kind'] not in ('pmu', 'vendor'))"; }
available=$(names True)
[[ $available == *task-clock* ]] || fail "task-clock is not available"
HPC_SHORTCUTS=named expect_status 0 monster -e "${available// /,}" -o all.csv -- true
unavailable=$(names False | cut -d ' ' -f 1-12)
[[ -n $unavailable ]] || fail "not even the shortcut that loops is unavailable"
for name in $unavailable; do
    expect_status 125 monster -e "$name" -- true
done
