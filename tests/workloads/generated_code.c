/* Generates code and describes it, as its arguments say, one step after another.
 *
 *   dump, buffered-dump   begin a jitdump in the working folder
 *   load:NAME             describe the code there; its two halves are lines 3 and 5 of NAME.src
 *   move                  move it to another place, and say so
 *   line:NAME             describe it in the perf map
 *   new-map               empty the perf map
 *   run:N                 have it call touch(), which makes N page faults
 *   rest                  sleep for longer than a file's time can be wrong
 *   wait                  print "waiting" and the PID, and read a line
 *   fork:N                the child takes the next N steps, and the parent those after them
 *   turn                  in a child, wait until the parent has taken all its steps or has exec'd
 *   exec, kill, damage    exec with the steps that are left; die; write nonsense to the jitdump */
#include <elf.h>
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* Makes a frame, and calls its second argument. */
#if defined(__x86_64__)
static const uint8_t machine_code[] = {0x55, 0x48, 0x89, 0xe5, 0xff, 0xd6, 0x5d, 0xc3};
enum {
    MACHINE = EM_X86_64,
    CALL_OFFSET = 4
};
#else
static const uint32_t machine_code[] = {0xa9bf7bfd, 0x910003fd, 0xd63f0020, 0xa8c17bfd, 0xd65f03c0};
enum {
    MACHINE = EM_AARCH64,
    CALL_OFFSET = 8
};
#endif

/* The same in each program, as it would be without randomised addresses. */
#define PLACE 0x7000000000

typedef void work(long pages);

static char *code;
static FILE *dump;
static bool is_buffered;
static int turn[2];

static void require(bool holds, const char *what)
{
    if (!holds) {
        perror(what);
        exit(1);
    }
}

__attribute__((noinline)) static void touch(long pages)
{
    const long size = sysconf(_SC_PAGESIZE);
    volatile char *memory = mmap(NULL, (size_t)(pages * size), PROT_READ | PROT_WRITE,
                                 MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (long i = 0; i < pages; i++)
        memory[i * size] = 1;
}

static void place_code(char *at)
{
    code = memcpy(at, machine_code, sizeof machine_code);
    __builtin___clear_cache(code, code + sizeof machine_code);
}

static uint64_t now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

static void put(const void *bytes, size_t size)
{
    require(fwrite(bytes, size, 1, dump) == 1 && (is_buffered || fflush(dump) == 0), "write");
}

static void put_pair(uint32_t first, uint32_t second)
{
    put((uint32_t[]){first, second}, 8);
}

static void put_word(uint64_t word)
{
    put(&word, sizeof word);
}

static void begin_record(uint32_t kind, size_t body_size)
{
    put_pair(kind, (uint32_t)(16 + body_size));
    put_word(now());
}

static void begin_dump(void)
{
    char path[32];
    snprintf(path, sizeof path, "jit-%d.dump", getpid());
    require((dump = fopen(path, "w+e")), path);
    put_pair(0x4a695444, 1);
    put_pair(40, MACHINE);
    put_pair(0, (uint32_t)getpid());
    put_word(now());
    put_word(0);
    require(mmap(NULL, 1, PROT_READ | PROT_EXEC, MAP_PRIVATE, fileno(dump), 0) != MAP_FAILED, path);
}

static void load(const char *name)
{
    char file[64];
    const size_t file_size = (size_t)snprintf(file, sizeof file, "%s.src", name) + 1;
    begin_record(2, 16 + 16 + file_size + 16 + 2);
    put_word((uintptr_t)code);
    put_word(2);
    put_word((uintptr_t)code);
    put_pair(3, 0);
    put(file, file_size);
    put_word((uintptr_t)code + CALL_OFFSET);
    put_pair(5, 0);
    put("\xff", 2);

    begin_record(0, 40 + strlen(name) + 1 + sizeof machine_code);
    put_pair((uint32_t)getpid(), (uint32_t)getpid());
    put((uint64_t[]){(uintptr_t)code, (uintptr_t)code, sizeof machine_code, 0}, 32);
    put(name, strlen(name) + 1);
    put(machine_code, sizeof machine_code);
}

static void move(void)
{
    const uintptr_t old = (uintptr_t)code;
    place_code(code + 1024);
    begin_record(1, 48);
    put_pair((uint32_t)getpid(), (uint32_t)getpid());
    put((uint64_t[]){(uintptr_t)code, old, (uintptr_t)code, sizeof machine_code, 0}, 40);
}

static void write_map(const char *mode, const char *name)
{
    char path[32];
    snprintf(path, sizeof path, "/tmp/perf-%d.map", getpid());
    FILE *map = fopen(path, mode);
    require(map, path);
    if (name)
        fprintf(map, "%lx %zx %s\n", (unsigned long)code, sizeof machine_code, name);
    fclose(map);
    printf("%s\n", path);
}

static void await(int fd)
{
    char byte;
    require(read(fd, &byte, 1) >= 0, "read");
}

static const char *after(const char *step, const char *prefix)
{
    return strncmp(step, prefix, strlen(prefix)) == 0 ? step + strlen(prefix) : NULL;
}

static void take_step(const char *step)
{
    const char *value;
    is_buffered |= strcmp(step, "buffered-dump") == 0;
    if (strstr(step, "dump"))
        begin_dump();
    else if ((value = after(step, "load:")))
        load(value);
    else if (after(step, "move"))
        move();
    else if ((value = after(step, "line:")))
        write_map("a", value);
    else if (after(step, "new-map"))
        write_map("w", NULL);
    else if ((value = after(step, "run:")))
        ((void (*)(long, work *))(uintptr_t)code)(strtol(value, NULL, 10), touch);
    else if (after(step, "rest"))
        usleep(50000);
    else if (after(step, "wait") && printf("waiting %d\n", getpid()) > 0)
        await(STDIN_FILENO);
    else if (after(step, "turn"))
        await(turn[0]);
    else if (after(step, "damage"))
        put("\1\0\0\0\3\0\0\0no record", 17);
    else
        require(after(step, "kill") && raise(SIGKILL) == 0, step);
}

int main(int argc, char **argv)
{
    setvbuf(stdout, NULL, _IOLBF, 0);
    void *memory = mmap((void *)PLACE, 4096, PROT_READ | PROT_WRITE | PROT_EXEC,
                        MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    require(memory == (void *)PLACE && pipe2(turn, O_CLOEXEC) == 0, "mmap");
    place_code(memory);
    for (int i = 1; i < argc; i++) {
        const char *count = after(argv[i], "fork:");
        if (count && fork() == 0) {
            close(turn[1]);
            argc = i + 1 + (int)strtol(count, NULL, 10);
        } else if (count) {
            i += (int)strtol(count, NULL, 10);
        } else if (strcmp(argv[i], "exec") == 0) {
            argv[i] = argv[0];
            require(execv(argv[0], argv + i) == 0, argv[0]);
        } else {
            take_step(argv[i]);
        }
    }
    close(turn[1]);
    while (wait(NULL) > 0) {
    }
    return 0;
}
