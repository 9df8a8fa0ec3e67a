#!/usr/bin/env bash
# What every command of both tools has in common: its help, its options and its output file.
. "$SRCDIR/tests/support/lib.sh"

commands=(monster 'monster '{run,show,compare,list,info,selftest,ctl,import,registers,windows})
if have shikari; then commands+=('shikari '{record,report,annotate,export,compare,merge,size}); fi
if grep -q 'define HAVE_NCURSES' "$BUILDDIR/config.h"; then commands+=('shikari '{browse,top}); fi

check_help() {
    expect_status 0 "$@"
    head -n 1 out >first
    assert_has first "^  ($1|mpirun) "
    assert_between "the lines of '$*'" "$(wc -l <out)" 5 24
    assert_between "its width" "$(wc -L <out)" 40 80
}

for command in "${commands[@]}"; do
    read -ra words <<<"$command"
    check_help "${words[@]}" --help
    cp out help
    check_help "${words[0]}" help "${words[@]:1}"
    cmp out help
    # A later option could take an abbreviation away from a script.
    expect_status 125 "${words[@]}" --hel
    assert_has err 'there is no option --hel; did you mean --help'
    expect_status 125 "${words[@]}" --help=1
    assert_has err '--help takes no value'
    expect_status 125 "${words[@]}" -Z
    assert_has err 'there is no option -Z'
done

# refuses PATTERN COMMAND...
refuses() {
    expect_status 125 "${@:2}"
    assert_has err "$1"
}
count=(monster -q -e user-time)
refuses 'no option --int;' "${count[@]}" --int=1s -- true
refuses 'no option --int;' "${count[@]}" --int 1s -- true
refuses 'no option -Z' "${count[@]}" --allow-absent -Zq -- true
refuses '--interval needs a value' "${count[@]}" --interval
refuses '-q shows only the summary' "${count[@]}" --summary -- true
expect_status 127 monster report
assert_has err 'monster show'
expect_status 127 "${count[@]}" -- NAME=/value true
assert_has err 'put env before it'

refuses 'only SVG' "${count[@]}" -o run.html -- true
printf '#!/bin/sh\n' >script
cp "$(type -P true)" program
for name in script program; do
    cp $name copy
    refuses "$name is a program" "${count[@]}" -o $name -- true
    cmp $name copy
done
refuses 'another run is writing shared.json' "${count[@]}" -o shared.json -- \
    "${count[@]}" -o shared.json -- true
expect_status 0 monster show shared.json
ln -s kept.json own-link.json
expect_status 0 "${count[@]}" -o own-link.json -- true
assert_has kept.json monster-run
expect_status 0 "${count[@]}" -o /dev/stdout --format csv -- true
assert_has out '^time,'

# refuses_planted COMMAND...: what a target may have left where a root-run tool will write.
refuses_planted() {
    is_root || { skip_part "only root can give a link away"; return; }
    echo private >victim
    rm -f link fifo
    ln -s victim link
    mkfifo fifo
    chown -h 65534 link fifo
    refuses "another user's symbolic link" timeout 20 "$@" -o link
    refuses "another user's FIFO" timeout 20 "$@" -o fifo
    assert_equal "the link's target" "$(<victim)" private
}
refuses_planted monster show shared.json

have shikari || skip_rest "shikari is not built"
check_help shikari --help
check_help shikari help mining
cp "$SRCDIR/tests/fixtures/formats/recording-v1.data" kept.data
refuses_planted shikari report kept.data
refuses 'shikari export' shikari report kept.data -o report.html
refuses 'shikari export' shikari annotate kept.data -o code.svg
refuses 'shikari export' shikari record -o report.html -- true
refuses 'program is a program' shikari record -o program -- ./program
refuses '--preset waits' shikari record -e waits -- true
refuses '--view tree' shikari report --tree
refuses 'monster list' shikari list
refuses 'shikari merge' shikari report kept.data kept.data
refuses 'it is a recording' monster show kept.data
refuses 'another run is writing shared.data' shikari record --preset files -o shared.data -- \
    shikari merge kept.data -o shared.data

# The recording may be an operand.
for command in report annotate 'annotate touch' 'export --format folded'; do
    read -ra words <<<"$command"
    expect_status 0 shikari "${words[0]}" kept.data "${words[@]:1}"
    assert_has out touch
done
