/* stack_shapes SHAPE...: reaches touch() by each path named, and takes PAGES page faults there.
 * The shapes "clock" and "stub" burn CPU time instead. */
#include <alloca.h>
#include <dlfcn.h>
#include <err.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#ifdef __clang__
#define KEPT __attribute__((noinline))
#else
#define KEPT __attribute__((noipa))
#endif
/* After a call, so that it does not become a jump. */
#define STAY() __asm__ volatile("" ::: "memory")

enum {
    PAGES = 10,
    DEEP_FRAMES = 50,
    DEEP_FRAME_BYTES = 4000,
};

static char *fresh_pages(void)
{
    size_t size = PAGES * (size_t)getpagesize();
    char *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        err(1, "mmap");
    return pages;
}

static KEPT void touch(void)
{
    size_t step = (size_t)getpagesize();
    volatile char *pages = fresh_pages();
    for (size_t i = 0; i < PAGES; i++)
        pages[i * step] = 1;
    STAY();
}

static KEPT void plain(void)
{
    touch();
    STAY();
}

static inline __attribute__((always_inline)) void inner_inline(void)
{
    touch();
    STAY();
}

static inline __attribute__((always_inline)) void outer_inline(void)
{
    inner_inline();
}

static KEPT void inlined(void)
{
    outer_inline();
}

static KEPT void handler(int number)
{
    (void)number;
    touch();
    STAY();
}

static KEPT void signalled(void)
{
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = handler}, NULL);
    raise(SIGUSR1);
    STAY();
}

static KEPT int compare(const void *left, const void *right)
{
    touch();
    return *(const char *)left - *(const char *)right;
}

static KEPT void callback(void)
{
    char pair[] = {2, 1};
    qsort(pair, 2, 1, compare);
    STAY();
}

static KEPT void *thread_main(void *unused)
{
    touch();
    STAY();
    return unused;
}

static KEPT void threaded(void)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, thread_main, NULL) || pthread_join(thread, NULL))
        errx(1, "cannot run a thread");
}

static KEPT void forked(void)
{
    if (fork() == 0) {
        touch();
        _exit(0);
    }
    wait(NULL);
}

/* On x86-64, gcc describes this frame with DWARF expressions. */
static KEPT void realigned(void)
{
    _Alignas(256) char fixed[256];
    char *varying = alloca((size_t)getpagesize() / 64);
    __asm__ volatile("" : : "r"(fixed), "r"(varying) : "memory");
    touch();
    STAY();
}

static KEPT void descend(int left)
{
    char ballast[DEEP_FRAME_BYTES];
    memset(ballast, left, sizeof ballast);
    __asm__ volatile("" : : "r"(ballast) : "memory");
    if (left > 1)
        descend(left - 1);
    else
        touch();
    STAY();
}

static KEPT void deep(void)
{
    descend(DEEP_FRAMES);
    STAY();
}

/* bare_store has no unwind table, no frame and no size. call_first, which is copied to anonymous
 * memory, makes a frame and calls its argument. */
void bare_store(char *page);
extern const char call_first[], call_first_end[];
#if defined(__x86_64__)
#define BARE_STORE "movb $1, (%rdi); ret\n"
#define CALL_FIRST "push %rbp; mov %rsp, %rbp; call *%rdi; pop %rbp; ret\n"
#else
#define BARE_STORE "strb wzr, [x0]; ret\n"
#define CALL_FIRST "stp x29, x30, [sp, -32]!; mov x29, sp; blr x0; ldp x29, x30, [sp], 32; ret\n"
#endif
__asm__(".pushsection .text.bare, \"ax\"\n.p2align 7\n.skip 128\n"
        ".globl bare_store, call_first, call_first_end\n"
        ".hidden bare_store, call_first, call_first_end\n"
        "bare_store: " BARE_STORE "call_first: " CALL_FIRST "call_first_end:\n.popsection");

static KEPT void bare(void)
{
    char *pages = fresh_pages();
    for (int i = 0; i < PAGES; i++)
        bare_store(pages + i * getpagesize());
    STAY();
}

#if defined(__x86_64__)
/* Has no table, and uses the frame pointer as a counter, as GMP's functions do. */
void pushing_call(void (*function)(void));
__asm__(".pushsection .text.bare, \"ax\"\n.globl pushing_call\n.type pushing_call, @function\n"
        "pushing_call: push %rbx; push %rbp; sub $24, %rsp; mov $1, %ebp; call *%rdi\n"
        "add $24, %rsp; pop %rbp; pop %rbx; ret\n.size pushing_call, . - pushing_call\n"
        ".popsection");

static KEPT void pushing(void)
{
    pushing_call(touch);
    STAY();
}
#endif

/* The test writes the perf map, from what this prints. */
static KEPT void jitted(void)
{
    char *code = fresh_pages();
    size_t size = (size_t)(call_first_end - call_first);
    memcpy(code, call_first, size);
    __builtin___clear_cache(code, code + size);
    if (mprotect(code, size, PROT_READ | PROT_EXEC) != 0)
        err(1, "mprotect");
    ((void (*)(void (*)(void)))code)(touch);
    printf("%d %lx %zx\n", getpid(), (unsigned long)code, size);
}

static KEPT void loaded(void)
{
    void *library = dlopen(getenv("PLUGIN"), RTLD_NOW);
    void *symbol = library ? dlsym(library, "plugin_call") : NULL;
    if (!symbol)
        errx(1, "%s", dlerror());
    ((void (*)(void (*)(void)))symbol)(touch);
    dlclose(library);
}

static KEPT void read_clock(void)
{
    struct timespec now;
    for (clock_t end = clock() + CLOCKS_PER_SEC / 5; clock() < end;)
        for (int i = 0; i < 10000; i++)
            clock_gettime(CLOCK_MONOTONIC, &now);
}

static KEPT void call_stub(void)
{
    volatile int size = 0;
    for (clock_t end = clock() + CLOCKS_PER_SEC / 5; clock() < end;)
        for (int i = 0; i < 100000; i++)
            size = pthread_getconcurrency();
    (void)size;
}

static void wait_for_input(void)
{
    puts("waiting");
    fflush(stdout);
    getchar();
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } shapes[] = {
#if defined(__x86_64__)
        {"pushing", pushing},
#endif
        {"plain", plain},
        {"inlined", inlined},
        {"signal", signalled},
        {"callback", callback},
        {"thread", threaded},
        {"fork", forked},
        {"realigned", realigned},
        {"deep", deep},
        {"bare", bare},
        {"jit", jitted},
        {"dlopen", loaded},
        {"clock", read_clock},
        {"stub", call_stub},
        {"wait", wait_for_input},
    };
    for (int i = 1; i < argc; i++) {
        size_t at = 0;
        while (strcmp(shapes[at].name, argv[i]) != 0)
            if (++at == sizeof shapes / sizeof *shapes)
                errx(1, "no shape is called %s", argv[i]);
        shapes[at].run();
    }
    return 0;
}
