// A bare relay between two programs: it passes on what each writes, and never sleeps. It keeps no
// transcript, and neither limits nor isolates anything.
#define _GNU_SOURCE
#include <fcntl.h>
#include <sched.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int count, char **words) {
    int in[2][2], out[2][2], status;
    if (count != 3) return 2;
    for (int side = 0; side < 2; side++) {
        if (pipe2(in[side], O_CLOEXEC) || pipe2(out[side], O_CLOEXEC)) return 1;
        posix_spawn_file_actions_t streams;
        posix_spawn_file_actions_init(&streams);
        posix_spawn_file_actions_adddup2(&streams, in[side][0], 0);
        posix_spawn_file_actions_adddup2(&streams, out[side][1], 1);
        char *command[] = {words[1 + side], NULL};
        pid_t child;
        if (posix_spawn(&child, command[0], &streams, NULL, command, environ)) return 1;
        close(out[side][1]);
        fcntl(out[side][0], F_SETFL, O_NONBLOCK);
    }
    for (int side = 0;; side = !side) {
        char text[4096];
        ssize_t length = read(out[side][0], text, sizeof text);
        if (length == 0) break;
        if (length < 0) continue;
        if (write(in[!side][1], text, length) != length) return 1;
        // The reader may have been woken on this very core.
        sched_yield();
    }
    close(in[0][1]);
    close(in[1][1]);
    while (wait(&status) > 0)
        if (status != 0) return 1;
}
