/* Preloaded, it reports each prctl call on standard error. */
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

int prctl(int option, unsigned long second, unsigned long third, unsigned long fourth, unsigned long fifth) {
  fprintf(stderr, "prctl %d %x %ld\n", (int)getpid(), (unsigned)option, (long)second);
  return (int)syscall(SYS_prctl, option, second, third, fourth, fifth);
}
