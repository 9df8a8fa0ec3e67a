#!/usr/bin/env bash
# The period of each weight decides what compare takes for noise, and merging keeps it.
. "$SRCDIR/tests/support/report.sh"

# assert_noise true|false OLD NEW OPTION...: for a growth of one sample in ten, or in twenty.
assert_noise() {
    expect_status 0 shikari compare "${@:2}" --format csv
    assert_equal "noise in ${*:2}" "$(cells self_is_noise <out)" "$1"
}

for count in 10 11; do
    recording "exact$count" '#period|samples|1' "main|$count"
    recording "sampled$count" '#fact|rate|every 1' '#period|samples|7' "main|$count"
    recording "mixed$count" '#period|samples|7' '#period|time|1' "main|$count"
done
assert_noise false exact10 exact11
assert_noise true sampled10 sampled11
assert_noise false mixed10 mixed11
assert_noise true mixed10 mixed11 --weight samples

# The kept file was made as mixed10 is.
kept=$SRCDIR/tests/fixtures/formats/recording-v1-periods.data
assert_noise false "$kept" mixed11
assert_noise true "$kept" mixed11 --weight samples

for count in 10 11; do
    shikari merge -o "both-exact$count" exact10 "exact$count"
    shikari merge -o "exact-first$count" exact10 "sampled$count"
    shikari merge -o "exact-last$count" sampled10 "exact$count"
done
assert_noise false both-exact10 both-exact11
assert_noise true exact-first10 exact-first11
assert_noise true exact-last10 exact-last11
