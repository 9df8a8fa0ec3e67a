/* Threads that wait for each other: contended MODE NUMBER. In most modes one thread holds or
 * withholds something until the other is asleep, so that the waits do not depend on the load. */
#include <arpa/inet.h>
#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fcntl.h>
#include <functional>
#include <mutex>
#include <poll.h>
#include <pthread.h>
#include <string>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <thread>
#include <unistd.h>

#define OWN extern "C" __attribute__((noinline))

pthread_mutex_t hot_lock = PTHREAD_MUTEX_INITIALIZER, cold_lock = PTHREAD_MUTEX_INITIALIZER;
pthread_mutex_t stripes[4];
pthread_rwlock_t table_lock = PTHREAD_RWLOCK_INITIALIZER;
namespace queue
{
std::mutex guard;
std::condition_variable filled;
bool is_filled;
} // namespace queue

static void check(bool succeeded)
{
    if (!succeeded)
        abort();
}

static bool is_asleep(long tid)
{
    char text[512] = "";
    const int fd = open(("/proc/self/task/" + std::to_string(tid) + "/stat").c_str(), O_RDONLY);

    check(read(fd, text, sizeof text - 1) > 0);
    close(fd);
    return strrchr(text, ')')[2] == 'S';
}

OWN void nap(long ms)
{
    check(usleep((useconds_t)ms * 1000) == 0);
}

/* Runs `wait` on a thread called "waiter", and `release` once that has slept for `ms`. Returns how
 * long `wait` took, in nanoseconds. */
static long play(const std::function<void()> &wait, long ms, const std::function<void()> &release)
{
    long tid = 0, took = 0;
    std::thread waiter([&] {
        pthread_setname_np(pthread_self(), "waiter");
        const auto start = std::chrono::steady_clock::now();
        __atomic_store_n(&tid, syscall(SYS_gettid), __ATOMIC_RELEASE);
        wait();
        took = std::chrono::nanoseconds(std::chrono::steady_clock::now() - start).count();
    });

    while (!__atomic_load_n(&tid, __ATOMIC_ACQUIRE) || !is_asleep(tid))
        nap(1);
    nap(ms);
    release();
    waiter.join();
    return took;
}

OWN void take_lock(pthread_mutex_t *lock)
{
    check(pthread_mutex_lock(lock) == 0);
}

OWN void drop_lock(pthread_mutex_t *lock)
{
    check(pthread_mutex_unlock(lock) == 0);
}

static long contend(pthread_mutex_t *lock, long ms)
{
    take_lock(lock);
    return play([=] { take_lock(lock), drop_lock(lock); }, ms, [=] { drop_lock(lock); });
}

OWN pthread_mutex_t *make_lock()
{
    pthread_mutex_t *lock = static_cast<pthread_mutex_t *>(malloc(sizeof *lock));

    check(pthread_mutex_init(lock, nullptr) == 0);
    return lock;
}

OWN void await_item()
{
    std::unique_lock<std::mutex> held(queue::guard);
    queue::filled.wait(held, [] { return queue::is_filled; });
    queue::is_filled = false;
}

/* It keeps the mutex for a while, so that the woken thread waits for that too. */
OWN void add_item(long ms)
{
    const std::lock_guard<std::mutex> held(queue::guard);
    queue::is_filled = true;
    queue::filled.notify_one();
    nap(ms);
}

static void share_table(int (*hold)(pthread_rwlock_t *), int (*want)(pthread_rwlock_t *), long ms)
{
    hold(&table_lock);
    play([=] { want(&table_lock), pthread_rwlock_unlock(&table_lock); }, ms,
         [] { pthread_rwlock_unlock(&table_lock); });
}

/* Its registers are like those of a wait on a private futex. */
static void poll_128(long ms)
{
    static pollfd unused[128];

    for (pollfd &each : unused)
        each.fd = -1;
    check(poll(unused, 128, (int)ms) == 0);
}

/* Prints the time for which two of the locks were waited for, and the addresses of two more. */
static void locks(long ms)
{
    pthread_mutex_t *const first = make_lock(), *const second = make_lock();

    printf("cold_lock %ld\n", contend(&cold_lock, ms));
    printf("hot_lock %ld\n", contend(&hot_lock, 4 * ms) + contend(&hot_lock, 4 * ms));
    printf("heap %p\nheap %p\n", (void *)first, (void *)second);
    for (pthread_mutex_t *lock : {first, second, &stripes[0], &stripes[2]})
        contend(lock, ms);
    share_table(pthread_rwlock_wrlock, pthread_rwlock_rdlock, ms);
    share_table(pthread_rwlock_rdlock, pthread_rwlock_wrlock, ms);
    for (int i = 0; i < 2; i++)
        play(await_item, ms, [=] { add_item(ms); });
    std::thread(poll_128, ms).join();
}

OWN void consume(int fd)
{
    char byte;
    check(read(fd, &byte, 1) == 1);
}

OWN void produce(int fd)
{
    check(write(fd, "x", 1) == 1);
}

static void pass_byte(const int *ends, long ms)
{
    play([=] { consume(ends[0]); }, ms, [=] { produce(ends[1]); });
}

static void through_pipe(long ms)
{
    int ends[2];

    check(pipe(ends) == 0);
    pass_byte(ends, ms);
}

static void through_loopback(long ms)
{
    const int ends[] = {socket(AF_INET, SOCK_DGRAM, 0), socket(AF_INET, SOCK_DGRAM, 0)};
    sockaddr_in place = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {}};
    sockaddr *const address = reinterpret_cast<sockaddr *>(&place);
    socklen_t size = sizeof place;

    check(bind(ends[0], address, size) == 0 && getsockname(ends[0], address, &size) == 0 &&
          connect(ends[1], address, size) == 0);
    pass_byte(ends, ms);
}

/* Prints the nanoseconds of a round trip. */
static void ping_pong(long rounds)
{
    int there[2], back[2];

    check(pipe(there) == 0 && pipe(back) == 0);
    std::thread other([&] {
        for (long i = 0; i < rounds; i++)
            consume(there[0]), produce(back[1]);
    });
    const auto start = std::chrono::steady_clock::now();
    for (long i = 0; i < rounds; i++)
        produce(there[1]), consume(back[0]);
    printf("%ld\n",
           (long)std::chrono::nanoseconds(std::chrono::steady_clock::now() - start).count() /
               rounds);
    other.join();
}

/* Reads to the end of the input. The kernel's copy of a stack would stop at an untouched page. */
OWN void deep_read()
{
    char text[12000];

    memset(text, 1, sizeof text);
    while (read(STDIN_FILENO, text, sizeof text) > 0)
        continue;
}

/* Shallow waits, so frequent that the recorder shortens its copies, and at once a deep one. */
static void shallow_then_deep(long ms)
{
    const auto end = std::chrono::steady_clock::now() + std::chrono::milliseconds(ms);

    while (std::chrono::steady_clock::now() < end)
        ping_pong(1000);
    deep_read();
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(long);
    } modes[] = {
        {"locks", locks},
        {"pipe", through_pipe},
        {"loopback", through_loopback},
        {"ping-pong", ping_pong},
        {"shallow-then-deep", shallow_then_deep},
    };

    for (const auto &mode : modes)
        if (argc == 3 && strcmp(argv[1], mode.name) == 0) {
            mode.run(atol(argv[2]));
            return 0;
        }
    return 2;
}
