#!/usr/bin/env bash
# Other people's programs give the same output and status in the simulator as natively.
. "$SRCDIR/tests/support/lib.sh"

# same EVENTS COMMAND...
same() {
    local status=0
    have "$2" || { skip_part "$2 is not installed" && return; }
    "${@:2}" >native 2>native.err || status=$?
    [[ -s native ]] || fail "$2 printed nothing: $(cat native.err)"
    expect_status $status monster --simulate -I 0 -e "$1" -o run.csv -- "${@:2}"
    cmp native out || fail "$2 printed something else"
    assert_equal "the flags of $2" "$(csv_column run.csv flags)" simulated
}

seq 100000 >numbers
printf '#include <stdio.h>\nint main(void) { return puts("built") < 0; }\n' >hello.c
printf 'all:\n\t@gcc -O2 hello.c -o hello && ./hello && cksum hello\n' >Makefile
cat >Main.java <<'END'
public class Main {
    static int length(int[] a) { try { return a.length; } catch (NullPointerException e) { return 7; } }
    static int depth(int n) { try { return depth(n + 1); } catch (StackOverflowError e) { return 1; } }
    public static void main(String[] arguments) throws Exception {
        long sum = depth(0);
        for (int i = 0; i < 1000000; i++) sum += length(i % 100000 == 99999 ? null : new int[i & 3]);
        Thread collector = new Thread(System::gc);
        collector.start();
        collector.join();
        System.out.println(sum);
    }
}
END
unset MAKEFLAGS MAKELEVEL

# shellcheck disable=SC2016
same cycles bash -c 'trap "echo caught" USR1; kill -USR1 $$; echo piped | env -i cat; sleep 0.01 & wait; exit 3'
same cycles git diff --no-index --stat hello.c Makefile
same cycles make
# shellcheck disable=SC2016
same cycles perl -e '$SIG{ALRM} = sub { die "alarm\n" }; eval { alarm 1; sleep 9 }; print $@; fork or exit; wait'
same cycles /usr/bin/python3 -c 'import hashlib, threading
threads = [threading.Thread(target=hashlib.sha1, args=(bytes(99999),)) for _ in range(4)]
print([(t.start(), t.join()) for t in threads], 2 ** 200)'
same cycles zstd -T2 -c numbers
same cycles openssl enc -aes-256-ctr -pbkdf2 -nosalt -k secret -in numbers
same instructions node -e 'let s = 0; for (let i = 0; i < 1e7; i++) s = (s + i * i) % 1000003; console.log(s)'
if have javac; then
    javac Main.java
    same instructions java -Xss256k Main
else
    skip_part "javac is not installed"
fi
