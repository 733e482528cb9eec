// The least that casejudge's way of running a case costs: as spawn_loop.c, but each input is copied
// into a sealed memory file, both outputs go through pipes, and the answer is read and compared.
// It is one process, and neither limits nor isolates anything.
#define _GNU_SOURCE
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LONGEST = 4096 };

static ssize_t read_case(const char *folder, int number, const char *extension, char *text) {
    char path[4096];
    snprintf(path, sizeof path, "%s/%d.%s", folder, number, extension);
    int file = open(path, O_RDONLY);
    ssize_t length = read(file, text, LONGEST);
    close(file);
    return length;
}

int main(int count, char **words) {
    if (count != 4) return 2;
    for (int number = 0; number < atoi(words[3]); number++) {
        char text[LONGEST], answer[LONGEST];
        int input = memfd_create("input", MFD_CLOEXEC | MFD_ALLOW_SEALING), out[2], err[2], status;
        if (pwrite(input, text, read_case(words[2], number, "in", text), 0) <= 0) return 1;
        if (fcntl(input, F_ADD_SEALS, F_SEAL_WRITE) || pipe2(out, O_CLOEXEC) || pipe2(err, O_CLOEXEC)) return 1;
        int given[] = {input, out[1], err[1]};
        posix_spawn_file_actions_t streams;
        posix_spawn_file_actions_init(&streams);
        for (int stream = 0; stream < 3; stream++) posix_spawn_file_actions_adddup2(&streams, given[stream], stream);
        pid_t child;
        if (posix_spawn(&child, words[1], &streams, NULL, (char *[]){words[1], NULL}, environ)) return 1;
        for (int stream = 0; stream < 3; stream++) close(given[stream]);
        if (waitpid(child, &status, 0) != child || status != 0) return 1;
        ssize_t length = read_case(words[2], number, "out", answer);
        if (read(out[0], text, LONGEST) != length || memcmp(text, answer, length)) return 1;
        close(out[0]);
        close(err[0]);
        posix_spawn_file_actions_destroy(&streams);
    }
}
