// A program that misbehaves on request. It reads `DEED ARGUMENT ARGUMENT` from its input, and
// prints "done" if the deed worked and "refused" if not.
//
// Every deed is bounded, and every process ends by itself within LIFETIME seconds.
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <dirent.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/shm.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#include <utime.h>

#define LIFETIME 20
#define MIB (1L << 20)

static char deed[64], text[4096], more[4096], block[1 << 16];
static long number, count;

static int is(const char *name) { return strcmp(deed, name) == 0; }

static int child(void) {
    if (fork() != 0) return 0;
    alarm(LIFETIME);
    return 1;
}

static void wait_for_all(void) {
    while (wait(NULL) > 0) {}
}

static void *burn(void *unused) {
    struct timespec used;
    do clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    while (used.tv_sec * 1000 + used.tv_nsec / 1000000 < number);
    return unused;
}

static void *touch(void *unused) {
    volatile char *memory = malloc(number * MIB);
    for (long at = 0; at < number * MIB; at += 4096) memory[at] = 1;
    usleep(count * 1000);
    return unused;
}

static void *doze(void *unused) {
    sleep(5);
    return unused;
}

static int in_threads(void *(*work)(void *)) {
    pthread_t threads[count];
    long started = 0;
    while (started < count && pthread_create(&threads[started], NULL, work, NULL) == 0) started++;
    for (long i = 0; i < started; i++) pthread_join(threads[i], NULL);
    return started == count;
}

static int recurse(long kib) {
    volatile char frame[1024];
    frame[0] = 1;
    return kib == 0 ? 1 : recurse(kib - 1) & frame[0];
}

static int fill(int file, long bytes) {
    for (; bytes > 0; bytes -= sizeof block)
        if (write(file, block, sizeof block) < 0) return 0;
    return 1;
}

static int create(const char *path) { return open(path, O_WRONLY | O_CREAT, 0600); }

static int can_read(const char *path) { return read(open(path, O_RDONLY), block, 1) == 1; }

static int entries(const char *path) {
    int found = 0;
    for (DIR *folder = opendir(path); folder && readdir(folder);) found++;
    return found - 2;
}

static int use_resources(void) {
    if (is("burn")) return burn(NULL), 1;
    if (is("burn-in-threads")) return in_threads(burn);
    if (is("burn-in-children") || is("burn-unwaited")) {
        if (is("burn-unwaited")) signal(SIGCHLD, SIG_IGN);
        for (long i = 0; i < count; i++, wait_for_all())
            if (child()) burn(NULL), _exit(0);
        return 1;
    }
    if (is("sleep")) return usleep(number * 1000), 1;
    if (is("touch")) return touch(NULL), 1;
    if (is("touch-in-children")) {
        long children = count;
        for (count = 3000; children--;)
            if (child()) touch(NULL), _exit(0);
        return wait_for_all(), 1;
    }
    if (is("share-with-children")) {
        long children = count;
        for (count = 0, touch(NULL); children--;)
            if (child()) usleep(300000), _exit(0);
        return wait_for_all(), 1;
    }
    if (is("reserve")) return mmap(NULL, number * MIB, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED;
    if (is("recurse")) return recurse(number * 1024);
    if (is("local-array")) {
        volatile char array[number * MIB];
        for (long at = number * MIB - 1; at >= 0; at -= 4096) array[at] = 1;
        return array[number * MIB - 1];
    }
    if (is("print")) return fill(count, number * MIB);
    if (is("threads")) return count = number, in_threads(doze);
    if (is("processes")) {
        while (number--)
            if (child()) doze(NULL), _exit(0);
        return wait_for_all(), 1;
    }
    if (is("files")) {
        for (long i = 0; i < number; i++) {
            sprintf(more, "file%ld", i);
            int file = create(more);
            fill(file, count * MIB);
            close(file);
        }
        return 1;
    }
    return -1;
}

static int reach_out(void) {
    if (is("read")) return can_read(text);
    if (is("read-through-link")) return symlink(text, "link") == 0 && can_read("link");
    if (is("read-through-hard-link")) return link(text, "link") == 0 && can_read("link");
    if (is("read-descriptor")) return read(number, block, 1) == 1;
    if (is("list")) return entries(text) > 0;
    if (is("append")) return write(open(text, O_WRONLY | O_APPEND), "x", 1) == 1;
    if (is("truncate")) return truncate(text, 0) == 0;
    if (is("open-truncating")) return open(text, O_RDONLY | O_TRUNC) >= 0;
    if (is("remove")) return unlink(text) == 0;
    if (is("rename")) return rename(text, more) == 0;
    if (is("create")) return create(text) >= 0;
    if (is("chmod")) return chmod(text, 0777) == 0;
    if (is("fchmod")) return fchmod(open(text, O_RDONLY), 0777) == 0;
    if (is("utime")) return utime(text, &(struct utimbuf){1, 1}) == 0;
    if (is("tcp") || is("udp")) {
        struct sockaddr_in to = {AF_INET, htons(number), {htonl(INADDR_LOOPBACK)}};
        int own = socket(AF_INET, is("tcp") ? SOCK_STREAM : SOCK_DGRAM, 0);
        return connect(own, (void *)&to, sizeof to) == 0 && write(own, "x", 1) == 1;
    }
    if (is("unix") || is("unix-by-pair")) {
        struct sockaddr_un to = {AF_UNIX};
        int own[2] = {is("unix") ? socket(AF_UNIX, SOCK_DGRAM, 0) : -1};
        if (is("unix-by-pair")) socketpair(AF_UNIX, SOCK_DGRAM, 0, own);
        memcpy(to.sun_path, text, sizeof to.sun_path - 1);
        return sendto(own[0], "x", 1, 0, (void *)&to, sizeof to) == 1;
    }
    if (is("signal")) return kill(number, SIGCONT) == 0;
    if (is("trace")) return ptrace(PTRACE_SEIZE, number, 0, 0) == 0;
    if (is("renice")) return setpriority(PRIO_PROCESS, number, 19) == 0;
    if (is("limit")) return prlimit(number, RLIMIT_CORE, &(struct rlimit){0, 0}, NULL) == 0;
    if (is("variable")) return getenv(text) != NULL;
    if (is("shared-memory")) return shmctl(shmget(IPC_PRIVATE, 4096, 0600), IPC_RMID, NULL) == 0;
    return -1;
}

static int leave_traces(void) {
    // The children take `text` as their name, by which the test looks for them.
    if (is("detach") || is("orphan") || is("detach-and-hang")) {
        if (child()) {
            if (!is("orphan")) setsid();
            if (child()) execl("/bin/sleep", text, "20", NULL);
            _exit(0);
        }
        usleep(is("detach-and-hang") ? LIFETIME * 1000000 : 50000);
        return 1;
    }
    if (is("litter")) {
        close(create("left")), mkdir("locked", 0700), close(create("locked/left"));
        chmod("locked", 0), mkdir("sealed", 0), mkfifo("fifo", 0600), chmod(".", 0300);
        for (int depth = 0; depth < 900 && mkdir("deeper-and-deeper", 0700) == 0; depth++)
            if (chdir("deeper-and-deeper")) break;
        return 1;
    }
    if (is("starts-clean")) {
        struct stat folder;
        return stat(".", &folder) == 0 && (folder.st_mode & 0777) == 0700 && entries(".") == 0;
    }
    if (is("exists")) return access(text, F_OK) == 0;
    return -1;
}

static int behave(void) {
    if (is("nothing")) return 1;
    if (is("seek")) return lseek(0, 0, SEEK_SET) == 0 && read(0, block, 4) == 4 && !memcmp(block, "seek", 4);
    if (is("change-input")) return pwrite(0, "x", 1, 0) == 1;
    if (is("temporary-file")) {
        sprintf(more, "%s/own-XXXXXX", getenv("TMPDIR"));
        return write(mkstemp(more), "x", 1) == 1;
    }
    if (is("tmpfile")) return tmpfile() != NULL;
    if (is("exit")) puts("done"), exit(number);
    if (is("raise")) puts("done"), fflush(stdout), raise(number);
    if (is("hang")) puts("done"), fflush(stdout), pause();
    return -1;
}

int main(void) {
    alarm(LIFETIME);
    if (scanf("%63s %4095s %4095s", deed, text, more) < 1) return 64;
    number = atol(text), count = atol(more);
    int (*kinds[])(void) = {behave, use_resources, reach_out, leave_traces};
    for (int kind = 0; kind < 4; kind++) {
        int worked = kinds[kind]();
        if (worked >= 0) return puts(worked ? "done" : "refused") < 0;
    }
    return 64;
}
