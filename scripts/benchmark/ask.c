// An interactor that asks for the successors of 50,000 numbers, one at a time.
#include <stdio.h>

int main(void) {
    for (int number = 1, reply; number <= 50000; number++) {
        printf("%d\n", number);
        if (fflush(stdout) || scanf("%d", &reply) != 1 || reply != number + 1) return 1;
    }
    return puts("0") < 0;
}
