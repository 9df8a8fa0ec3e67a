# shellcheck shell=bash
# Shared by the tests of the preloaded presets.
. "$SRCDIR/tests/support/lib.sh"

# trace PRESET STATUS [OPTION...] -- COMMAND...
trace() { expect_status "$2" shikari record --preset "$1" "${@:3}"; }

# weigh WEIGHT PATTERN [OPTION...]: the sum over the folded stacks that match.
weigh() {
    shikari export --format folded --weight "$1" "${@:3}" 2>/dev/null |
        awk -v pattern="$2" '{ n = $NF; sub(/ [0-9]+$/, ""); if (";" $0 ";" ~ pattern) sum += n }
            END { printf "%.0f\n", sum }'
}

# assert_weights FUNCTION WEIGHT=VALUE...
assert_weights() {
    local pair
    for pair in "${@:2}"; do
        assert_equal "${pair%=*} of $1" "$(weigh "${pair%=*}" ";$1;")" "${pair#*=}"
    done
}
