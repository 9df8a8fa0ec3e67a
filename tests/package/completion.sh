#!/usr/bin/env bash
# Bash completion offers commands, options, events, shortcuts and presets.
. "$SRCDIR/tests/support/lib.sh"
[[ -r /usr/share/bash-completion/bash_completion ]] || skip "bash-completion is not installed"

# completes LINE WANTED
completes() {
    bash -c '. /usr/share/bash-completion/bash_completion; . "$SRCDIR/completion/shikari"
        COMP_LINE=$1 COMP_POINT=${#1}; read -ra COMP_WORDS <<<"${1/=/ = }"; COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
        _libhpc "${COMP_WORDS[0]}"; printf "%s\n" "${COMPREPLY[@]}"' - "$1" >offered 2>/dev/null
    assert_has offered "^$2\$"
}

completes 'monster sh' show
completes 'monster selftest --sa' --save-fixture
completes 'monster --hot' --hotkey
completes 'monster --dur' --duration
completes 'monster compare --fail' --fail-above
completes 'monster -e task-clock,Page-f' task-clock,page-faults
completes 'monster -s cp' cpi
completes 'monster --sim' --simulate
completes 'monster --model ref' reference
completes 'monster -- printen' printenv
have shikari || skip_rest "shikari is not built"
completes 'shikari rec' record
completes 'shikari record --preset al' allocations
completes 'shikari report --charge-l' --charge-library
completes 'shikari export --format pp' pprof
completes 'shikari report --view=t' tree
completes 'shikari report --weight leaked-by' leaked-bytes
completes 'shikari report --weight wo' woken
completes 'shikari report --by ty' type
completes 'shikari record --preset T' ''
assert_lacks offered To
completes 'shikari si' size
completes 'shikari size --by se' section
completes 'shikari size --fail' --fail-above
completes 'shikari merge --' --output
assert_lacks offered rank
grep -q 'define HAVE_NCURSES' "$BUILDDIR/config.h" || skip_rest "the browser is not built"
completes 'shikari browse --' --view
assert_lacks offered 'format|output'
completes 'shikari top --' --window
assert_lacks offered 'hang|hotkey'
