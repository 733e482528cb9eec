// The program that answers ask.c.
#include <stdio.h>

int main(void) {
    for (int number; scanf("%d", &number) == 1 && number != 0; fflush(stdout)) printf("%d\n", number + 1);
}
