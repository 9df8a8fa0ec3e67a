/* Processes that are easy to miss: family MODE. In each mode one task waits for the file "go",
 * takes 3,000 page faults in serve(), and makes the file "done". */
#include "tests/workloads/fresh_pages.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>

static void make_file(const char *name)
{
    close(open(name, O_WRONLY | O_CREAT, 0666));
}

__attribute__((noinline)) static void serve(void)
{
    alarm(300);
    make_file("ready");
    while (access("go", F_OK) != 0)
        usleep(2000);
    touch_fresh_pages(3000);
    make_file("done");
}

/* Like nginx or PostgreSQL, it leaves no trace of its origin in /proc. */
static void become_daemon(void)
{
    if (daemon(1, 0) != 0)
        err(1, "daemon");
    for (char **variable = environ; *variable; variable++)
        memset(*variable, 0, strlen(*variable));
    for (int fd = 3; fd < 256; fd++)
        close(fd);
    serve();
}

/* The work is done by a grandchild. */
static void run_server(void)
{
    for (int generation = 0; generation < 2; generation++) {
        if (fork() != 0) {
            wait(NULL);
            return;
        }
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        prctl(PR_SET_NAME, "worker");
    }
    serve();
    pause();
}

static pthread_t main_thread;

static void *outlive_main_thread(void *unused)
{
    pthread_join(main_thread, NULL);
    serve();
    pause();
    return unused;
}

static void lose_main_thread(void)
{
    pthread_t survivor;

    main_thread = pthread_self();
    pthread_create(&survivor, NULL, outlive_main_thread, NULL);
    pthread_exit(NULL);
}

int main(int argc, char **argv)
{
    const char *mode = argc > 1 ? argv[1] : "";

    if (strcmp(mode, "daemon") == 0)
        become_daemon();
    else if (strcmp(mode, "server") == 0)
        run_server();
    else if (strcmp(mode, "no-main-thread") == 0)
        lose_main_thread();
    else
        errx(2, "usage: family daemon|server|no-main-thread");
    return 0;
}
