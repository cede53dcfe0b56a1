// A made-up Connect Four bot whose best parameters are known. It stacks its own edge column, and
// the first to four wins. It wastes a move by chance, the more often the further its arguments are
// from the best. Each argument is VALUE:BEST:RANGE.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(int count, char **arguments) {
    double distance = 0, value, best, range;
    for (int at = 1; at < count; at++) {
        if (sscanf(arguments[at], "%lf:%lf:%lf", &value, &best, &range) != 3) return 1;
        distance += (value - best) * (value - best) / (range * range);
    }
    double aim = 1 / (1.25 + 2 * distance);
    srand48(atol(getenv("AGON_SEED")));
    for (char request[4096]; fgets(request, sizeof request, stdin);) {
        int own = strstr(request, "\"player\": 1") ? 1 : 7, others[7], found = 0, can_stack = 0;
        for (char *at = strstr(request, "\"valid\""); *at != ']'; at++) {
            int column = *at - '0';
            if (column == own) can_stack = 1;
            if (column >= 2 && column <= 6) others[found++] = column;
        }
        int stacks = !found || (can_stack && drand48() < aim);
        printf("{\"column\": %d, \"eval\": %g}\n", stacks ? own : others[lrand48() % found], aim);
        fflush(stdout);
    }
}
