# shellcheck shell=bash disable=SC2119
# Under --jit, Node has lines, behaves as it does alone, and leaves only its perf map.
. "$SRCDIR/tests/support/stacks.sh"
have node || skip "node is not installed"

mkdir 'my app'
cat >'my app/spin.mjs' <<'JS'
export function spin(n) {
    let s = 1;
    for (let i = 0; i < n; i++)
        s = (((s * 7 + i) % (i | 1001)) % (n | 77)) % ((i & 255) + 3); // hot
    return s;
}
JS
cat >'my app/main.mjs' <<'JS'
import { execFileSync } from 'child_process';
import { isMainThread, Worker } from 'worker_threads';
import { spin } from './spin.mjs';
if (isMainThread) {
    console.log(`${process.pid}`);
    console.log(execFileSync(process.execPath, ['-p', 'process.pid']).toString().trim());
    new Worker(new URL(import.meta.url));
    for (let i = 0; i < 300; i++) spin(100000);
}
JS
remove_maps() { while read -r pid; do rm "/tmp/perf-$pid.map"; done <out; }
files() { find . -name 'jit-*' -o -name 'isolate-*' | sed 's/[-x0-9a-f]*[0-9]//' | sort -u | xargs; }

for node in node "${HPC_CONSUMERS:-${XDG_CACHE_HOME:-$HOME/.cache}/libhpc/consumers}/node/bin/node"; do
    have "$node" || { skip_part "$node is not installed" && continue; }
    env -C 'my app' shikari record -e cpu-clock --jit -o ../shikari.data -- "$node" main.mjs \
        >out 2>err
    assert_lacks err 'jitdump|flush'
    remove_maps
    assert_equal "files left" "$(files)" ""
    shikari report --by line --format csv >lines
    assert_has lines "JS:\*'?spin file:///.*/my%20app/spin\.mjs:1:21,\[jit\],/.*/my app/spin\.mjs,4\b"
    assert_lacks lines 'JS:.*\\x'
    shikari annotate --mode source spin >listing
    assert_has listing '[0-9]% .*// hot'
done

# What the user has asked for stays.
shikari record -q -e cpu-clock --jit -- node --perf-prof --prof -p process.pid >out
remove_maps
assert_equal "files left" "$(files)" "./isolat-v8.log ./jit.dump"

# V8 prints its log where it cannot write it.
if is_root && unshare -m true 2>/dev/null; then
    mkdir fixed
    in_fixed() {
        # shellcheck disable=SC2016
        unshare -m sh -c 'mount -t tmpfs -o ro none fixed && cd fixed && exec "$@"' - \
            shikari record -e cpu-clock --jit -o ../shikari.data -- "$@" >out 2>err
        assert_lacks out '[^0-9]'
    }
    in_fixed node '../my app/main.mjs'
    rm "/tmp/perf-$(head -1 out).map"
    read_stacks
    assert_has folded 'JS:\*.?spin '
    in_fixed env node -p process.pid
    tr -s ' \n' ' ' <err >message
    assert_has message 'cannot write to'

    # V8 gives up on a jitdump that it cannot map.
    unshare -m sh -c 'mount -t tmpfs -o noexec none fixed && cd fixed &&
        shikari record -q -e cpu-clock --jit -o ../shikari.data -- node -p process.pid >../out &&
        ls' >left
    remove_maps
    assert_equal "files left" "$(<left)" ""
else
    skip_part "a read-only folder needs root and namespaces"
fi
