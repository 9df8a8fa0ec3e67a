# shellcheck shell=bash disable=SC2119
# Every shape of stack reaches its root with exactly the right frames.
. "$SRCDIR/tests/support/stacks.sh"

echo 'void plugin_call(void (*f)(void)) { f(); __asm__ volatile(""); }' >plugin.c
$CC -O2 -shared -fPIC plugin.c -o plugin.so
export PLUGIN=$PWD/plugin.so
any='([^;]+;)*'
main="_start;${any}main"

check_shapes() {
    record_faults "$1" plain inlined signal callback thread fork realigned bare dlopen jit
    assert_stack "$main;plain;touch" 10
    assert_stack "$main;inlined;outer_inline;inner_inline;touch" 10
    assert_stack "$main;signalled;${any}[^;]*raise;${any}handler;touch" 10
    assert_stack "$main;callback;${any}[^;]*qsort[^;]*;${any}compare;touch" 10
    assert_stack "[^[;][^;]*;[^;]+;thread_main;touch" 10
    assert_stack "$main;forked;touch" 10
    assert_stack "$main;realigned;touch" 10
    assert_stack "$main;bare;bare_store" 10
    assert_stack "$main;loaded;plugin_call;touch" 10
    assert_stack "$main;jitted;\[jit\];touch" 10
}
without_frames() {
    $CC -D_GNU_SOURCE -O2 -g -pthread -fomit-frame-pointer "$SRCDIR/tests/workloads/stack_shapes.c" \
        -ldl -o "$@"
}
check_shapes stack_shapes
without_frames frameless
check_shapes ./frameless

# Past the end of the copy, frame pointers carry on. Without them the stack is marked as cut.
record_faults stack_shapes deep
assert_stack "$main;deep;(descend;){50}touch" 10
record_faults ./frameless deep
if [[ $(uname -m) == x86_64 ]]; then assert_stack "\[truncated\];(descend;)+touch" 10; fi

if [[ $(uname -m) == x86_64 ]] && grep -q 'define HAVE_ZYDIS' "$BUILDDIR/config.h"; then
    record_faults stack_shapes pushing
    assert_stack "$main;pushing;pushing_call;touch" 10
fi

# The kernel cannot copy a stack whose top page is only now being faulted in.
cat >growing.c <<'END'
#include <unistd.h>
static __attribute__((noinline)) int grow(int left)
{
    volatile char bytes[3000];
    bytes[0] = 1;
    __asm__ volatile("" : : "r"(bytes));
    return left ? grow(left - 1) + bytes[0] : 0;
}
/* The pause lets an ordinary user's small buffer drain of the loader's faults. */
int main(int argc, char **argv) { return usleep(200000) + !grow(argc * 60); }
END
if [[ $(uname -m) == x86_64 ]]; then
    $CC -O1 -fomit-frame-pointer growing.c -o growing
    record_faults ./growing
    assert_has warnings "faults on a new page of the stack.*minor-faults"
    shikari record -e minor-faults:u -c 1 -- ./growing 2>err
    read_stacks
    assert_has folded "^$main;(grow;){5,}grow "
    assert_lacks folded "^\[truncated\];(grow;){0,5}grow "
fi

# Tables that keep the return address in another column, say that it is an exact address, or keep
# the frame's address in a register that a call need not preserve.
cat >columns.c <<'END'
#include <sys/mman.h>
void popping(char *page), entering(char *page), by_scratch(char *page);
#define FUNCTION(name, body) \
    __asm__(".text; .type " #name ", @function; " #name ": .cfi_startproc; " body \
            "; .cfi_endproc; .size " #name ", . - " #name);
FUNCTION(popping, ".cfi_return_column %rcx; pop %rcx; .cfi_def_cfa_offset 0; movb $1, (%rdi);"
                  "push %rcx; ret")
FUNCTION(entering, "lea resumed(%rip), %rax; push %rax; jmp interrupting")
FUNCTION(by_scratch, "mov %rsp, %rax; .cfi_def_cfa_register %rax; and $-64, %rsp; call storing;"
                     "mov %rax, %rsp; ret")
FUNCTION(storing, "movb $1, (%rdi); ret")
FUNCTION(resumed, "ret")
FUNCTION(interrupting, ".cfi_signal_frame; movb $1, (%rdi); ret")
int main(void)
{
    char *pages = mmap(0, 12288, 3, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    popping(pages);
    entering(pages + 4096);
    by_scratch(pages + 8192);
    return 0;
}
END
if [[ $(uname -m) == x86_64 ]]; then
    $CC -O1 columns.c -o columns
    record_faults ./columns
    assert_stack "$main;popping" 1
    assert_stack "$main;resumed;interrupting" 1
    assert_stack "$main;by_scratch;storing" 1
fi

# The frame's address lies below the stack pointer, where the kernel copies nothing. The frame also
# holds the return address of an earlier call, which must not become a caller.
cat >red_zone.c <<'END'
#include <sys/mman.h>
void below(char *page), also_in_frame(char *page);
#define FUNCTION(name, keep) \
    __asm__(".text; .type " #name ", @function; " #name ": .cfi_startproc; mov %rsp, %rax;" \
            ".cfi_def_cfa_register %rax; sub $1024, %rsp; and $-256, %rsp; mov %rax, -8(%rsp);" \
            ".cfi_escape 0x0f, 5, 0x77, 0x78, 0x06, 0x23, 8;" keep "xor %eax, %eax; movb $1, (%rdi);" \
            "mov -8(%rsp), %rsp; .cfi_def_cfa %rsp, 8; ret; .cfi_endproc; .size " #name ", . - " #name);
FUNCTION(below, "")
FUNCTION(also_in_frame, "mov %rax, 16(%rsp);")
static void nothing(char *page) {}
void (*volatile earlier_callee)(char *) = nothing, (*volatile pointer)(char *) = also_in_frame;
__attribute__((noinline)) void earlier(void) { earlier_callee(0); __asm__ volatile(""); }
__attribute__((noinline)) void clear(void) { volatile char bytes[4096]; for (int i = 0; i < 4096; i++) bytes[i] = 0; }
int main(void)
{
    char *pages = mmap(0, 8192, 3, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    clear();
    earlier();
    below(pages);
    earlier();
    pointer(pages + 4096);
    return 0;
}
END
if [[ $(uname -m) == x86_64 ]]; then
    $CC -O1 red_zone.c -o red_zone
    record_faults ./red_zone
    assert_stack "$main;below" 1
    assert_stack "$main;also_in_frame" 1
fi

# A fiber's stack is whole, and does not run on into that of the code which made it.
cat >fiber.c <<'END'
#include <ucontext.h>
static char stack[1 << 18], pages[11 << 16];
static ucontext_t home, fiber;
static void body(void) { for (int i = 1; i <= 10; i++) ((volatile char *)pages)[i << 16] = 1; }
int main(void)
{
    getcontext(&fiber);
    fiber.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    fiber.uc_link = &home;
    makecontext(&fiber, body, 0);
    return swapcontext(&home, &fiber);
}
END
for flags in -fomit-frame-pointer -fno-omit-frame-pointer -static; do
    $CC -O1 "$flags" fiber.c -o fiber
    record_faults ./fiber
    assert_stack "[^[;][^;]*;body" 10
done

without_frames debug_frame -fno-asynchronous-unwind-tables -fno-unwind-tables
record_faults ./debug_frame plain
assert_stack "$main;plain;touch" 10

# The vDSO and PLT stubs are named, and unwound.
shikari record -e cpu-clock -F 4000 -- ./frameless clock stub 2>err
read_stacks
assert_has folded "^$main;read_clock;${any}[^;]*clock_gettime[^;]* "
assert_has folded "^$main;call_stub;pthread_getconcurrency@plt "
assert_lacks folded "(call_stub|read_clock);_init |^\[truncated\].*(clock_gettime|@plt)"

"$BUILDDIR/tests/bench/unwind_check" compare 4000 ./frameless clock stub >figures
assert_between "stacks that agree with libdw" "$(grep -oP 'agree=\K\S+' figures)" 99 100
assert_between "complete stacks" "$(grep -oP 'complete=\K\S+' figures)" 98 100
