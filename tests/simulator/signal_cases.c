#include "tests/simulator/cases.h"

#include <errno.h>
#include <fenv.h>
#include <setjmp.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <ucontext.h>
#include <unistd.h>

static volatile sig_atomic_t calls;
static sigjmp_buf escape;
static siginfo_t seen_info;
static greg_t seen[NGREG];
static sigset_t seen_mask;
static uintptr_t seen_stack;

static void handle(int number, void (*handler)(int, siginfo_t *, void *), int flags)
{
    const struct sigaction action = {.sa_sigaction = handler, .sa_flags = SA_SIGINFO | flags};

    CHECK(sigaction(number, &action, NULL) == 0);
}

static void note(int number, siginfo_t *info, void *context)
{
    (void)number;
    seen_info = *info;
    memcpy(seen, ((ucontext_t *)context)->uc_mcontext.gregs, sizeof seen);
    sigprocmask(SIG_BLOCK, NULL, &seen_mask);
    seen_stack = (uintptr_t)__builtin_frame_address(0);
    calls++;
}

static void note_and_escape(int number, siginfo_t *info, void *context)
{
    note(number, info, context);
    siglongjmp(escape, 1);
}

static void tick_every(long microseconds)
{
    CHECK(setitimer(ITIMER_REAL, &(struct itimerval){{0, microseconds}, {0, microseconds}}, NULL) ==
          0);
}

extern const char spin_start[], spin_end[];
static volatile sig_atomic_t hits_in_spin;

static void check_spin(int number, siginfo_t *info, void *context)
{
    note(number, info, context);
    if (seen[REG_RIP] >= (greg_t)spin_start && seen[REG_RIP] < (greg_t)spin_end) {
        CHECK(seen[REG_RAX] == 11 && seen[REG_RCX] == 22 && seen[REG_RDX] == 33);
        hits_in_spin++;
    }
}

/* The loop would never end if the handler saw only the simulator's addresses. */
CASE(timer_sees_own_registers)
{
    handle(SIGALRM, check_spin, 0);
    tick_every(200);
    __asm__ volatile("spin_start: cmpl $200, %0; jl spin_start; spin_end:"
                     :
                     : "m"(hits_in_spin), "a"(11), "c"(22), "d"(33));
    tick_every(0);
}

CASE(timer_ends_loops_of_every_kind)
{
    handle(SIGALRM, note_and_escape, 0);
    for (volatile int kind = 0; kind < 3; kind++) {
        if (sigsetjmp(escape, 1))
            continue;
        CHECK(setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 5000}, NULL) == 0);
        if (kind == 0)
            __asm__ volatile("1: jmp 1b");
        if (kind == 1)
            __asm__ volatile("lea 1f(%%rip), %%rax; 1: jmp *%%rax" : : : "rax");
        __asm__ volatile("lea 1f(%%rip), %%rax; 1: push %%rax; ret" : : : "rax");
    }
    CHECK(calls == 3);
}

static void expect_fault(void (*code)(void), int number, const void *pc, const void *address)
{
    handle(number, note_and_escape, 0);
    if (!sigsetjmp(escape, 1)) {
        code();
        CHECK(false); /* the handler should have jumped out */
    }
    CHECK(seen_info.si_signo == number && seen[REG_RIP] == (greg_t)pc &&
          seen_info.si_addr == address);
}

void bad_load(void), bad_division(void), bad_opcode(void), breakpoint(void);
extern const char at_bad_load[], at_bad_division[], after_breakpoint[];
__asm__(".text; bad_load: mov $5, %ecx; stc; at_bad_load: mov 16, %rdx; adc $0, %ecx; ret\n"
        "bad_division: xor %ecx, %ecx; at_bad_division: div %ecx; ret\n"
        "bad_opcode: .byte 0x06; ret\n"
        "breakpoint: int3; after_breakpoint: ret");

CASE(faults_name_their_instruction)
{
    static char data[] = "\xc3";

    expect_fault(bad_load, SIGSEGV, at_bad_load, (void *)16);
    CHECK(seen[REG_RCX] == 5 && seen[REG_EFL] & 1);
    expect_fault(bad_division, SIGFPE, at_bad_division, at_bad_division);
    expect_fault(bad_opcode, SIGILL, (void *)(uintptr_t)bad_opcode, (void *)(uintptr_t)bad_opcode);
    expect_fault(breakpoint, SIGTRAP, after_breakpoint, NULL);
    expect_fault((void (*)(void))(uintptr_t)data, SIGSEGV, data, data);
    expect_fault((void (*)(void))8, SIGSEGV, (void *)8, (void *)8);
}

CASE(stack_overflows_onto_alternate_stack)
{
    static char memory[1 << 16];
    stack_t now;

    CHECK(sigaltstack(NULL, &now) == 0 && now.ss_flags == SS_DISABLE);
    CHECK(sigaltstack(&(stack_t){.ss_sp = memory, .ss_size = 1}, NULL) < 0 && errno == ENOMEM);
    CHECK(sigaltstack(&(stack_t){.ss_sp = memory, .ss_size = sizeof memory}, NULL) == 0);
    handle(SIGSEGV, note_and_escape, SA_ONSTACK);
    char *const stack =
        mmap(NULL, 1 << 16, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(mprotect(stack, 4096, PROT_NONE) == 0);
    if (!sigsetjmp(escape, 1))
        __asm__ volatile("mov %0, %%rsp; 1: call 1b" : : "r"(stack + (1 << 16)));
    CHECK(seen_stack - (uintptr_t)memory < sizeof memory &&
          seen[REG_RSP] == (greg_t)(stack + 4096));
    CHECK(sigaltstack(NULL, &now) == 0 && now.ss_sp == memory && now.ss_flags == 0);
}

static int pipe_ends[2];

static void write_on_third(int number, siginfo_t *info, void *context)
{
    note(number, info, context);
    if (calls == 3)
        CHECK(write(pipe_ends[1], "x", 1) == 1);
}

CASE(calls_are_interrupted_or_restarted)
{
    char byte;

    CHECK(pipe(pipe_ends) == 0);
    handle(SIGALRM, write_on_third, SA_RESTART);
    tick_every(2000);
    CHECK(read(pipe_ends[0], &byte, 1) == 1 && calls >= 3);
    handle(SIGALRM, note, 0);
    CHECK(read(pipe_ends[0], &byte, 1) < 0 && errno == EINTR);
    tick_every(0);
}

CASE(masks_and_actions_are_the_programs)
{
    struct sigaction action = {.sa_sigaction = note, .sa_flags = SA_SIGINFO | (int)SA_RESETHAND},
                     old;
    sigset_t both, none, now;

    sigemptyset(&none);
    sigemptyset(&both);
    sigaddset(&both, SIGUSR1);
    sigaddset(&both, SIGUSR2);
    sigaddset(&action.sa_mask, SIGTERM);
    CHECK(sigaction(SIGUSR1, &action, NULL) == 0 && sigaction(SIGUSR1, NULL, &old) == 0);
    CHECK(old.sa_sigaction == note && sigismember(&old.sa_mask, SIGTERM));
    CHECK(sigprocmask(SIG_BLOCK, &both, NULL) == 0 && raise(SIGUSR1) == 0 && calls == 0);
    CHECK(sigsuspend(&none) < 0 && errno == EINTR && calls == 1);
    CHECK(sigismember(&seen_mask, SIGUSR1) && sigismember(&seen_mask, SIGTERM));
    CHECK(!sigismember(&seen_mask, SIGUSR2) && !sigismember(&seen_mask, SIGINT));
    CHECK(sigprocmask(SIG_BLOCK, NULL, &now) == 0 && sigismember(&now, SIGUSR2));
    CHECK(!sigismember(&now, SIGTERM) && signal(SIGUSR1, SIG_IGN) == SIG_DFL);
}

static volatile int order;

static void note_order(int number, siginfo_t *info, void *context)
{
    note(number, info, context);
    order = order * 10 + info->si_value.sival_int;
    CHECK(sigismember(&seen_mask, SIGRTMIN) &&
          sigismember(&seen_mask, SIGRTMIN + 1) == (order == 3));
}

/* The kernel piles the frames up, so the handler of the higher number runs first. */
CASE(signals_that_come_together_keep_their_order)
{
    sigset_t all, old;

    sigfillset(&all);
    handle(SIGRTMIN, note_order, 0);
    handle(SIGRTMIN + 1, note_order, 0);
    CHECK(sigprocmask(SIG_BLOCK, &all, &old) == 0);
    for (int i = 1; i <= 3; i++)
        CHECK(sigqueue(getpid(), SIGRTMIN + (i == 3), (union sigval){.sival_int = i}) == 0);
    CHECK(sigprocmask(SIG_SETMASK, &old, NULL) == 0 && order == 312);
}

static void disturb_vectors(int number, siginfo_t *info, void *context)
{
    CHECK(fegetround() == FE_TONEAREST);
    note(number, info, context);
    __asm__ volatile("vzeroall");
    ((ucontext_t *)context)->uc_mcontext.gregs[REG_RBX] = 77;
}

CASE(handler_changes_only_its_context)
{
    const uint64_t in[4] = {1, 2, 3, 4};
    uint64_t out[4] = {0}, changed = 0;

    if (!__builtin_cpu_supports("avx")) {
        fputs("SKIP: vector registers across a handler: this processor has no AVX\n", stderr);
        return;
    }
    handle(SIGTRAP, disturb_vectors, 0);
    CHECK(fesetround(FE_UPWARD) == 0);
    __asm__ volatile("vmovdqu %2, %%ymm9; int3; vmovdqu %%ymm9, %0"
                     : "=m"(out), "+b"(changed)
                     : "m"(in)
                     : "xmm9");
    CHECK(memcmp(in, out, sizeof in) == 0 && changed == 77 && fegetround() == FE_UPWARD);
}
