/* Linked into a program that is rebuilt with sanitizers. It must compile as C and as C++. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <sanitizer/common_interface_defs.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <unistd.h>

static struct itimerval period;
static const char *start_mark, *end_mark;
static long samples_left;

static long number(const char *variable) {
    const char *text = getenv(variable);
    return text ? atol(text) : 0;
}

static void print_mark(const char *mark) {
    if (write(2, "\n", 1) < 0 || write(2, mark, strlen(mark)) < 0 || write(2, "\n", 1) < 0) _exit(1);
}

/* The timer is set anew each time, since printing a stack can take longer than the period. */
static void sample(int signal_number) {
    (void)signal_number;
    print_mark(start_mark);
    __sanitizer_print_stack_trace();
    print_mark(end_mark);
    if (--samples_left <= 0) _exit(1);
    setitimer(ITIMER_VIRTUAL, &period, 0);
}

__attribute__((constructor)) static void start(void) {
    /* The stack must run out before the memory does, or no report is printed. */
    struct rlimit stack;
    stack.rlim_cur = stack.rlim_max = (rlim_t)number("CASEJUDGE_STACK");
    setrlimit(RLIMIT_STACK, &stack);

    start_mark = getenv("CASEJUDGE_SAMPLE_START");
    end_mark = getenv("CASEJUDGE_SAMPLE_END");
    samples_left = number("CASEJUDGE_SAMPLES");
    if (samples_left) {
        period.it_value.tv_usec = number("CASEJUDGE_SAMPLE_MICROSECONDS");
        signal(SIGVTALRM, sample);
        setitimer(ITIMER_VIRTUAL, &period, 0);
    }
}
