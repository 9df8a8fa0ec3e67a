// stretches: counts the instructions of stretches of code twice, by single-stepping and in a
// simulated bracket, and prints "NAME STEPPED SIMULATED AGAIN". Each count is made in a child of
// its own, so that all start from the same state.
#include <cerrno>
#include <csignal>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <err.h>
#include <hpc/hpc.h>
#include <stdexcept>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

namespace
{
using Stretch = void (*)();
using Query = int (*)(void *, const char *, void *, void *, void *);

hpc_counters *counters;
uint64_t *result;
void *database;
Query execute;
volatile int handled;

extern "C" void nothing(), loop(), repeated_store();
// 1 + 3 * 1000 + 1 instructions, and 4 + 1: a repeated instruction counts once.
__asm__(".text; nothing: ret\n"
        "loop: mov $1000, %ecx; 1: add %ecx, %eax; dec %ecx; jnz 1b; ret\n"
        "repeated_store: lea -100(%rsp), %rdi; mov $90, %ecx; xor %eax, %eax; rep stosb; ret");

void query()
{
    if (execute(database, "select sum(column1 * column1) from (values (1), (2), (3))", nullptr,
                nullptr, nullptr) != 0)
        abort();
}

void handler(int number)
{
    for (int i = 0; i < number; i++)
        handled = handled + 1;
}

void signal_self()
{
    raise(SIGUSR1);
}

void throw_and_catch()
{
    try {
        throw std::runtime_error("thrown");
    } catch (const std::exception &) {
        handled = 0;
    }
}

// Out of line, so that every bracket has the same code around its stretch.
__attribute__((noinline)) uint64_t bracket(volatile Stretch stretch)
{
    hpc_value value;

    hpc_counters_clear(counters);
    hpc_counters_start(counters);
    stretch();
    hpc_counters_stop(counters);
    if (hpc_counters_read(counters, &value, 1) != 1)
        errx(1, "%s", hpc_last_error());
    return static_cast<uint64_t>(value.value);
}

void open_counters()
{
    hpc_counters_opts options = {};

    options.size = sizeof options;
    options.flags = HPC_COUNTERS_SIMULATE;
    if (!(counters = hpc_counters_open("instructions", &options)))
        errx(1, "%s", hpc_last_error());
}

// The bracket's own instructions are those around a lone RET.
uint64_t simulate(Stretch stretch)
{
    int status = 0;

    if (fork() == 0) {
        open_counters();
        *result = bracket(stretch);
        *result -= bracket(nothing) - 1;
        _exit(0);
    }
    if (wait(&status) < 0 || status != 0)
        errx(1, "the bracket failed");
    return *result;
}

// Returns the signal that the next step must deliver.
int step(pid_t child, int signal, user_regs_struct *registers)
{
    int status = 0;

    if (ptrace(PTRACE_SINGLESTEP, child, nullptr, signal) < 0 || waitpid(child, &status, 0) < 0 ||
        ptrace(PTRACE_GETREGS, child, nullptr, registers) < 0)
        err(1, "cannot step");
    return WSTOPSIG(status) == SIGTRAP ? 0 : WSTOPSIG(status);
}

// A step stops at each repetition of a string instruction, and before an instruction that a signal
// then puts off. Neither is another instruction.
uint64_t single_step(Stretch stretch)
{
    const pid_t child = fork();
    user_regs_struct registers = {};
    uint64_t count = 0;
    int status = 0;

    if (child == 0) {
        open_counters();
        if (ptrace(PTRACE_TRACEME, 0, nullptr, nullptr) < 0)
            _exit(77);
        raise(SIGSTOP);
        static_cast<volatile Stretch>(stretch)();
        _exit(0);
    }
    if (waitpid(child, &status, 0) < 0 || !WIFSTOPPED(status))
        errx(WEXITSTATUS(status), "cannot trace a child");
    while (registers.rip != reinterpret_cast<uintptr_t>(stretch))
        step(child, 0, &registers);
    int signal = 0;
    for (const uint64_t entry = registers.rsp; registers.rsp <= entry;) {
        const uint64_t pc = registers.rip;
        const bool delivers = signal != 0;

        signal = step(child, signal, &registers);
        count += registers.rip != pc && !delivers;
    }
    kill(child, SIGKILL);
    waitpid(child, &status, 0);
    return count;
}

// The first, native run binds the stretch's symbols and fills its caches.
void compare(const char *name, Stretch stretch)
{
    stretch();
    const uint64_t stepped = single_step(stretch), first = simulate(stretch);
    printf("%s %lu %lu %lu\n", name, stepped, first, simulate(stretch));
}
} // namespace

int main()
{
    void *const sqlite = dlopen("libsqlite3.so.0", RTLD_NOW);

    setvbuf(stdout, nullptr, _IONBF, 0);
    result = static_cast<uint64_t *>(
        mmap(nullptr, sizeof *result, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
    signal(SIGUSR1, handler);
    compare("loop", loop);
    compare("repeated-store", repeated_store);
    compare("signal", signal_self);
    compare("throw", throw_and_catch);
    if (sqlite) {
        reinterpret_cast<int (*)(const char *, void **)>(dlsym(sqlite, "sqlite3_open"))(":memory:",
                                                                                        &database);
        execute = reinterpret_cast<Query>(dlsym(sqlite, "sqlite3_exec"));
        compare("query", query);
    }
}
