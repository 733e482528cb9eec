// Reads all its input, and prints how many bytes that was.
#include <stdio.h>
#include <unistd.h>

int main(void) {
    static char buffer[1 << 16];
    long total = 0;
    for (ssize_t count; (count = read(0, buffer, sizeof buffer)) > 0;) total += count;
    return printf("%ld\n", total) < 0;
}
