/* One of everything that C has. Prints `ready`, then runs each line of its input as a command and answers `ok`. */
#include <math.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>
#include <wchar.h>

enum phase { FAILED = -2, CLOSED = 0, OPEN = 200 };
typedef struct { int16_t x, y; } point;
struct room { char name[8]; struct room *next, *previous; };
struct vault;

struct museum {
  int8_t floor;
  uint64_t visitors;
  float humidity;
  double missing_reading;
  long double precise;
  bool lit;
  enum phase phase, odd_phase;
  struct { unsigned alarm : 1; int tilt : 5; enum phase mode : 9; uint64_t wide : 40; } flags;
  char motto[16], initials[2], history[1000];
  const char *curator, *absent;
  wchar_t *greeting;
  uint8_t bytes[3];
  int grid[2][3];
  point corners[2], *entrance, *wild;
  struct room *rooms;
  struct vault *vault;
  union { uint32_t number; char *text; } tag;
  struct { int inner; };
  void *opaque;
  int (*handler)(void);
  pthread_mutex_t lock;
  int *scores;
  size_t score_count;
  struct { int *items; size_t len, cap; } queue;
  struct museum *self;
};

int next_ticket(void);
struct vault *open_vault(void);
int annex_count(void);

static volatile int count = 1;
int context = 7;
const int capacity = 500;
int long_list[300];
static _Thread_local int per_thread;

struct museum museum = {
  .floor = -3, .visitors = UINT64_MAX, .humidity = 0.25f, .missing_reading = INFINITY, .precise = -2.5L, .lit = true,
  .phase = FAILED, .odd_phase = (enum phase)77, .flags = {1, -7, OPEN, 1ULL << 39},
  .motto = "caf\xc3\xa9 \xff", .initials = {'A', 'B'}, .history = "founded", .curator = "Ada", .greeting = L"h\u00e9",
  .bytes = {1, 0, 255}, .grid = {{1, 2, 3}, {4, 5, 6}}, .corners = {{1, -1}, {2, -2}}, .wild = (point *)16,
  .tag = {.number = 4096}, .inner = 9, .opaque = (void *)0x1234, .handler = next_ticket, .self = &museum,
};

static struct room *new_room(const char *name, struct room *previous) {
  struct room *room = calloc(1, sizeof *room);
  strcpy(room->name, name);
  room->previous = previous;
  return room;
}

int main(int argc, char **argv) {
  static int scores[] = {10, 20, 30};
  point *page = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  char line[64];
  if (argc > 1) prctl(PR_SET_DUMPABLE, 0);
  *page = (point){5, 6};
  museum.entrance = page;
  museum.rooms = new_room("hall", NULL);
  museum.rooms->next = new_room("attic", museum.rooms);
  museum.vault = open_vault();
  museum.scores = scores;
  museum.score_count = 3;
  museum.queue.items = scores;
  museum.queue.len = 2;
  museum.queue.cap = 3;
  long_list[299] = 42;
  for (puts("ready"), fflush(stdout); fgets(line, sizeof line, stdin); fflush(stdout)) {
    if (!strcmp(line, "guard\n")) mprotect(page, 4096, PROT_NONE);
    if (!strcmp(line, "unguard\n")) mprotect(page, 4096, PROT_READ);
    if (!strcmp(line, "ticket\n")) museum.handler();
    if (!strcmp(line, "exec\n")) execl("/proc/self/exe", argv[0], (char *)NULL);
    if (!strcmp(line, "report\n")) {
      printf("%d %d %s %g %d\n", museum.floor, museum.phase, museum.motto, museum.humidity, museum.lit);
    } else {
      /* Every variable is used, so that link-time optimisation keeps it. */
      per_thread += count++ + context++ + annex_count() + long_list[line[0] & 127]++;
      puts("ok");
    }
  }
  return per_thread < 0;
}
