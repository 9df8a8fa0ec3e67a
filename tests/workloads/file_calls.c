/* Known calls on files in the current folder. It prints the first descriptor that it gets. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define SEPARATE static __attribute__((noinline))

static char block[4096];

static void require(int condition)
{
    if (!condition)
        abort();
}

SEPARATE int write_blocks(void)
{
    const int fd = open("plain", O_WRONLY | O_CREAT | O_TRUNC, 0640);

    for (int i = 0; i < 10; i++)
        require(write(fd, block, 1000) == 1000);
    require(fsync(fd) == 0 && close(fd) == 0);
    return fd;
}

SEPARATE void read_blocks(void)
{
    struct stat about;
    const int fd = dup2(openat(AT_FDCWD, "./plain", O_RDONLY), 77);

    require(stat("plain", &about) == 0 && (about.st_mode & 0707) == 0600);
    while (read(fd, block, sizeof block) > 0)
        continue;
    require(close(fd) == 0);
}

SEPARATE void use_stream(void)
{
    FILE *const stream = fopen("odd, \"name\"\033[2J", "w");

    require(stream != NULL);
    for (int i = 0; i < 3; i++)
        require(fputs("hello", stream) >= 0 && fflush(stream) == 0);
    require(fclose(stream) == 0);
}

SEPARATE void miss(void)
{
    const char *volatile const wild = (const char *)8;

    require(open("missing", O_RDONLY) < 0 && errno == ENOENT);
    require(open(wild, O_RDONLY) < 0 && errno == EFAULT);
}

int main(void)
{
    const int fd = write_blocks();

    read_blocks();
    use_stream();
    miss();
    printf("%d\n", fd);
    return 0;
}
