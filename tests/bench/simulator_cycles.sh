#!/usr/bin/env bash
# Simulated cycles against the truth: user CPU time, the least of five runs, multiplied by the clock
# that a chain of multiplications measures before each. The model's figures were chosen on the first
# ten programs, and the others were only measured.
. "$SRCDIR/tests/support/simulated_programs.sh"
need perl gzip openssl zstd bzip2
programs 50

commands+=([multiply]='kernels multiply 500' [chase]='kernels chase 131072' [chase-l2]='kernels chase 256'
    [stream]='kernels stream 20' [qsort]='kernels sort 1000000' [orbits]='kernels orbits 100000'
    [perl]='perl loop.pl' [awk]='awk -f loop.awk' [gzip]='gzip -9 -c large' [bzip2]='bzip2 -c large'
    [zstd]='zstd --single-thread -15 -c large' [sort]='sort --parallel=1 lines'
    [sed]='sed -E s/([0-9])\1+/x/g lines' [sha256sum]='sha256sum large large large large large large large large'
    [openssl]='openssl prime -checks 1 -hex PRIME' [objdump]='objdump -d /bin/bash')
head -c 3000000 "$(gcc -print-prog-name=cc1)" >large
awk 'BEGIN { for (i = 0; i < 200000; i++) print i * 2654435761 % 1000003 }' >lines
# shellcheck disable=SC2016
echo 'for my $i (1 .. 800000) { $h{$i % 5000} .= "x" if $i =~ /7.3/; $s += length "$i" }' >loop.pl
echo 'BEGIN { for (i = 0; i < 2000000; i++) { s += sqrt(i) * sin(i); a[i % 1000]++ } }' >loop.awk
# The Mersenne prime 2^2203 - 1.
commands[openssl]=${commands[openssl]/PRIME/7$(printf 'F%.0s' {1..550})}

true_cycles() {
    local clock
    for _ in 1 2 3 4 5; do
        clock=$(kernels clock 20)
        measure "$@"
        calculate '%.0f\n' "$user_seconds * $clock"
    done | sort -g | sed -n 1p
}

compare() {
    local name simulated
    for name; do
        # shellcheck disable=SC2086
        monster --simulate -I 0 -e cycles,instructions -o run.csv -- ${commands[$name]} >/dev/null 2>&1
        simulated=$(csv_sum run.csv cycles)
        # shellcheck disable=SC2086
        echo "$name $simulated $(true_cycles ${commands[$name]}) $(csv_sum run.csv instructions)"
    done >results
    awk '{ printf "%-10s CPI %6.2f simulated, %6.2f true: %.2f times\n", $1, $2 / $4, $3 / $4, $2 / $3 }' results
    echo "median error: $(awk '{ e = 100 * ($2 / $3 - 1); printf "%.0f\n", e < 0 ? -e : e }' results | median)%" \
        "(target: 30%, and each within a factor of 2)"
}

[[ ${ONLY-} == others ]] || compare "${five[@]}" chase chase-l2 stream qsort orbits
[[ ${ONLY-} == first ]] || compare perl awk gzip bzip2 zstd sort sed sha256sum openssl objdump
