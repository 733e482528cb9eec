// `without FEATURES COMMAND...` runs a command on what looks like a poorer machine: FEATURES holds
// "namespaces", "landlock" or both. Containers refuse them in the same way.
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

static int refuse(int call, int error) {
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | error),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    return prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, rules});
}

int main(int count, char **words) {
    if (count < 3 || prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)) return 125;
    if (strstr(words[1], "namespaces") && refuse(SYS_unshare, EPERM)) return 125;
    if (strstr(words[1], "landlock") && refuse(SYS_landlock_create_ruleset, ENOSYS)) return 125;
    // Containers that refuse namespaces refuse this too, and the spawner must stay small without it.
    if (strstr(words[1], "namespaces") && refuse(SYS_userfaultfd, EPERM)) return 125;
    execv(words[2], words + 2);
    return 127;
}
