// As spawn_loop.c, but the kernel first copies each input into a memory file, in the cheapest way.
// It neither cleans line ends nor looks at any output.
#define _GNU_SOURCE
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int count, char **words) {
    if (count != 4) return 2;
    for (int number = 0; number < atoi(words[3]); number++) {
        char path[4096];
        snprintf(path, sizeof path, "%s/%d.in", words[2], number);
        int file = open(path, O_RDONLY | O_CLOEXEC), input = memfd_create("input", MFD_CLOEXEC), status;
        if (sendfile(input, file, NULL, 1 << 30) <= 0 || lseek(input, 0, SEEK_SET)) return 1;
        posix_spawn_file_actions_t streams;
        posix_spawn_file_actions_init(&streams);
        posix_spawn_file_actions_adddup2(&streams, input, 0);
        posix_spawn_file_actions_addopen(&streams, 1, "/dev/null", O_WRONLY, 0);
        pid_t child;
        if (posix_spawn(&child, words[1], &streams, NULL, (char *[]){words[1], NULL}, environ)) return 1;
        close(file);
        close(input);
        if (waitpid(child, &status, 0) != child || status != 0) return 1;
        posix_spawn_file_actions_destroy(&streams);
    }
}
