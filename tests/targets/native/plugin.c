/* A shared library for host.c. */
int level = 1;
static struct { int loads; } plugin_state = {5};

int raise_level(void) { return ++level + plugin_state.loads++; }
