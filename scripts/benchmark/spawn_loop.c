// The floor for any judge: `spawn_loop PROGRAM FOLDER COUNT` starts the program on 0.in, 1.in and
// so on, one after another. It limits nothing, measures nothing and discards the output.
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>

extern char **environ;

int main(int count, char **words) {
    if (count != 4) return 2;
    for (int number = 0; number < atoi(words[3]); number++) {
        char input[4096];
        snprintf(input, sizeof input, "%s/%d.in", words[2], number);
        posix_spawn_file_actions_t streams;
        posix_spawn_file_actions_init(&streams);
        posix_spawn_file_actions_addopen(&streams, 0, input, O_RDONLY, 0);
        posix_spawn_file_actions_addopen(&streams, 1, "/dev/null", O_WRONLY, 0);
        pid_t child;
        int status;
        if (posix_spawn(&child, words[1], &streams, NULL, (char *[]){words[1], NULL}, environ)) return 1;
        if (waitpid(child, &status, 0) != child || status != 0) return 1;
        posix_spawn_file_actions_destroy(&streams);
    }
}
