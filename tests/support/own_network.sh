# shellcheck shell=bash
# Sourced before lib.sh by tests that call the remote hook. The hook reaches every system-wide tool
# in its network namespace, so it would stop those of tests that run beside it. An ordinary user's
# calls are refused by root's tools, and need no namespace.
if ((EUID == 0)) && [[ $(readlink /proc/self/ns/net) != "${OWN_NETWORK-}" ]] &&
    unshare -n true 2>/dev/null; then
    # shellcheck disable=SC2016
    exec unshare -n bash -c 'OWN_NETWORK=$(readlink /proc/self/ns/net) exec bash "$0"' "$0"
fi
