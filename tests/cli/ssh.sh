#!/usr/bin/env bash
# Both tools stream through an sshd of this test's own, on loopback.
. "$SRCDIR/tests/support/lib.sh"
need ssh ssh-keygen /usr/sbin/sshd
need_root
need_mount_namespace

port=$(python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])')
for key in host user; do ssh-keygen -q -t ed25519 -N '' -f $key; done
echo "[127.0.0.1]:$port $(cat host.pub)" >known_hosts
cat >sshd_config <<END
ListenAddress 127.0.0.1:$port
HostKey $TMP/host
AuthorizedKeysFile $TMP/user.pub
PidFile none
StrictModes no
UsePAM yes
PasswordAuthentication no
KbdInteractiveAuthentication no
END
# sshd wants an empty /run/sshd, which it gets in a mount namespace of its own.
# shellcheck disable=SC2016
unshare -m sh -c 'mount -t tmpfs none /run && mkdir /run/sshd && exec /usr/sbin/sshd -De -f "$0"' \
    "$TMP/sshd_config" 2>sshd.log &
end_at_exit $!
wait_for grep -q 'listening' sshd.log

remote() {
    ssh -n -F none -p "$port" -i user -o BatchMode=yes -o IdentitiesOnly=yes -o IdentityAgent=none \
        -o UserKnownHostsFile=known_hosts 127.0.0.1 "PATH=${PATH@Q}; $*"
}

remote 'shikari record -a -e page-faults -c 10 -o - -- sh -c "echo noise; ranked_pages"' |
    shikari export -i - --format folded --weight samples --process ranked_pages >stacks
assert_between "samples" "$(awk '/;main;touch_pages/ { sum += $NF } END { print sum }' stacks)" 95 105

remote shikari record -a -d 300ms -o - | shikari report -i - --view info >facts
assert_has facts 'all CPUs'

stream_rows() { remote monster -a -e cpu-clock -I 100ms -d 500ms --format json -o - | monster show - --format csv; }
timed stream_rows >rows.csv
assert_between "seconds measured" "$(csv_sum rows.csv seconds)" 0.45 "${elapsed_ms}e-3"
