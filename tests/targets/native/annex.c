/* A second file for museum.c: a type that only it defines, and a name that both use. */
struct vault { int coins; };

static volatile int count = 2;

struct vault *open_vault(void) {
  static struct vault vault = {99};
  return &vault;
}

int next_ticket(void) {
  static volatile int issued = 10;
  return issued++;
}

int annex_count(void) { return count++; }
