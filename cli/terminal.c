#include "cli/terminal.h"

#include "base/array.h"
#include "base/file.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

#ifndef SYS_close_range
#define SYS_close_range 436
#endif

/* The session's own signals end in cli_terminal_close(), and are not among these. */
static const int handled[] = {SIGTSTP, SIGCONT, SIGSEGV, SIGBUS,  SIGILL, SIGFPE,
                              SIGABRT, SIGALRM, SIGUSR2, SIGXCPU, SIGSYS};

static struct {
    int fd;
    int owner;
    volatile sig_atomic_t taken;
    struct termios saved;
    struct sigaction before[HPCI_COUNT_OF(handled)];
    int restorer;
    int restorer_pipe;
} terminal = {.fd = -1, .restorer_pipe = -1};

bool cli_terminal_is_ours(int fd)
{
    const int foreground = tcgetpgrp(fd);
    return foreground <= 0 || foreground == getpgrp();
}

static struct termios key_by_key(struct termios settings)
{
    settings.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
    settings.c_cc[VMIN] = 1;
    settings.c_cc[VTIME] = 0;
    return settings;
}

static void take(void)
{
    if (!cli_terminal_is_ours(terminal.fd))
        return;
    if (!terminal.taken && tcgetattr(terminal.fd, &terminal.saved) < 0)
        return;
    const struct termios settings = key_by_key(terminal.saved);
    terminal.taken = true;
    tcsetattr(terminal.fd, TCSANOW, &settings);
}

static void give_back(void)
{
    if (terminal.taken && terminal.owner == getpid() && cli_terminal_is_ours(terminal.fd)) {
        tcsetattr(terminal.fd, TCSANOW, &terminal.saved);
        terminal.taken = false;
    }
}

/* Lets the signal do what it would have done, with the terminal restored meanwhile. */
static void pass_on(int number, const struct sigaction *before)
{
    struct sigaction ours;
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    give_back();
    sigaction(number, before, &ours);
    pthread_sigmask(SIG_UNBLOCK, &only, NULL);
    raise(number);
    sigaction(number, &ours, NULL);
}

static void on_signal(int number)
{
    const int cause = errno;
    for (size_t i = 0; i < HPCI_COUNT_OF(handled); i++)
        if (handled[i] == number && number != SIGCONT)
            pass_on(number, &terminal.before[i]);
    take();
    errno = cause;
}

/* Outlives a tool that is killed outright. If the settings are no longer ours, a shell has seen to
 * them already. */
static _Noreturn void restore_at_end_of_pipe(int restorer_pipe)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    setpgid(0, 0);
    const int tty = fcntl(terminal.fd, F_DUPFD, STDERR_FILENO + 1);
    dup2(restorer_pipe, STDIN_FILENO);
    dup2(tty, STDOUT_FILENO);
    if (syscall(SYS_close_range, STDERR_FILENO, ~0U, 0) < 0)
        for (int fd = STDERR_FILENO; fd <= restorer_pipe + 1 || fd <= tty; fd++)
            close(fd);
    char nothing;
    struct termios now;
    if (read(STDIN_FILENO, &nothing, 1) == 0 && tcgetattr(STDOUT_FILENO, &now) == 0 &&
        now.c_lflag == key_by_key(terminal.saved).c_lflag && now.c_iflag == terminal.saved.c_iflag)
        tcsetattr(STDOUT_FILENO, TCSANOW, &terminal.saved);
    _exit(0);
}

static void start_restorer(void)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) < 0)
        return;
    terminal.restorer = fork();
    if (terminal.restorer == 0) {
        close(ends[1]);
        restore_at_end_of_pipe(ends[0]);
    }
    close(ends[0]);
    terminal.restorer_pipe = ends[1];
}

/* Opened afresh, since O_NONBLOCK on a shared descriptor would reach the command and the shell. */
static int open_terminal(void)
{
    const int flags = O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC;
    const char *name = ttyname(STDIN_FILENO);
    int fd = name ? open(name, flags) : -1;
    return fd >= 0 ? fd : open("/dev/tty", flags);
}

int cli_terminal_open(void)
{
    terminal.fd = open_terminal();
    if (terminal.fd < 0)
        return -1;
    if (!terminal.owner)
        atexit(cli_terminal_close);
    terminal.owner = getpid();
    tcgetattr(terminal.fd, &terminal.saved);
    start_restorer();
    const struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
    for (size_t i = 0; i < HPCI_COUNT_OF(handled); i++)
        sigaction(handled[i], &action, &terminal.before[i]);
    take();
    return terminal.fd;
}

int cli_terminal_key(void)
{
    if (terminal.fd < 0 || !cli_terminal_is_ours(terminal.fd))
        return -1;
    if (!terminal.taken)
        take(); /* `fg` sends no signal to a job that is running */
    unsigned char key;
    return read(terminal.fd, &key, 1) == 1 ? key : -1;
}

void cli_terminal_close(void)
{
    if (terminal.fd < 0 || terminal.owner != getpid())
        return;
    for (size_t i = 0; i < HPCI_COUNT_OF(handled); i++)
        sigaction(handled[i], &terminal.before[i], NULL);
    give_back();
    terminal.taken = false;
    if (terminal.restorer > 0) {
        kill(terminal.restorer, SIGKILL);
        TEMP_FAILURE_RETRY(waitpid(terminal.restorer, NULL, 0));
    }
    terminal.restorer = 0;
    hpci_close(&terminal.restorer_pipe);
    hpci_close(&terminal.fd);
}
