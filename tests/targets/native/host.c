/* Uses a variable of plugin.c directly, which makes the linker move it into the executable. */
#include <stdio.h>

extern int level;
int raise_level(void);

int main(void) {
  char line[64];
  for (puts("ready"), fflush(stdout); fgets(line, sizeof line, stdin); fflush(stdout)) {
    raise_level();
    printf("%d\n", level);
  }
}
