# shellcheck shell=bash
# For tests that use what install_consumers.sh installs.
. "$SRCDIR/tests/support/lib.sh"

consumers=${HPC_CONSUMERS:-${XDG_CACHE_HOME:-$HOME/.cache}/libhpc/consumers}
PATH=$consumers/node/bin:$consumers/node_modules/.bin:$PATH:/usr/share/perl5/Devel/NYTProf
export NODE_PATH=$consumers/node_modules

need_consumer() {
    for program; do
        command -v "$program" >/dev/null || [[ -d $NODE_PATH/$program ]] ||
            skip "$program is not installed; run tests/support/install_consumers.sh"
    done
}

# A real recording, of the tutorial's program, in mandelbrot.data.
record_mandelbrot() {
    need_perf
    cp "$SRCDIR/examples/mandelbrot.c" .
    $CC -O2 -g mandelbrot.c -o mandelbrot -lm
    shikari record -o mandelbrot.data -- ./mandelbrot >/dev/null 2>record.log
}

samples_of_mandelbrot() {
    shikari report -i mandelbrot.data --weight samples --format csv -o flat.csv 2>/dev/null
    csv_sum flat.csv self
}
