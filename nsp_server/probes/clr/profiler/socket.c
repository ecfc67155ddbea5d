// The socket that daemons connect to, each sending the memory that its messages will pass through.
#define _GNU_SOURCE
#include "nsp.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

static struct sockaddr_un address = {.sun_family = AF_UNIX};
static pid_t owner;

__attribute__((destructor)) static void remove_socket(void) {
    if (owner == getpid())
        unlink(address.sun_path);
}

// The listening socket, or -1. The folder is the daemon's `private_dir`.
EXPORT int nsp_listen(void) {
    char folder[32];
    struct stat found;
    snprintf(folder, sizeof folder, "/tmp/nsp-%u", geteuid());
    mkdir(folder, 0700);
    if (lstat(folder, &found) || !S_ISDIR(found.st_mode) || found.st_uid != geteuid() || found.st_mode & 077)
        return -1;
    snprintf(address.sun_path, sizeof address.sun_path, "%s/clr-%d.sock", folder, getpid());
    unlink(address.sun_path);
    int listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (listener < 0)
        return -1;
    if (bind(listener, (struct sockaddr *)&address, sizeof address) || chmod(address.sun_path, 0600) ||
        listen(listener, 16)) {
        close(listener);
        return -1;
    }
    owner = getpid();
    return listener;
}

EXPORT int nsp_accept(int listener) { return accept4(listener, NULL, NULL, SOCK_CLOEXEC); }

// Maps the file that the peer sends first. Null unless the peer is this user and the file has this size.
EXPORT void *nsp_map(int peer, size_t size) {
    struct ucred caller;
    socklen_t length = sizeof caller;
    if (getsockopt(peer, SOL_SOCKET, SO_PEERCRED, &caller, &length) || caller.uid != geteuid())
        return NULL;
    char byte;
    union {
        struct cmsghdr header;
        char room[CMSG_SPACE(sizeof(int))];
    } control = {0};
    struct msghdr message = {.msg_iov = &(struct iovec){&byte, 1},
                             .msg_iovlen = 1,
                             .msg_control = &control,
                             .msg_controllen = sizeof control};
    if (TEMP_FAILURE_RETRY(recvmsg(peer, &message, MSG_CMSG_CLOEXEC)) != 1 || control.header.cmsg_type != SCM_RIGHTS)
        return NULL;
    int file;
    memcpy(&file, CMSG_DATA(&control.header), sizeof file);
    struct stat found;
    bool fits = fstat(file, &found) == 0 && (size_t)found.st_size == size;
    void *memory = fits ? mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0) : MAP_FAILED;
    close(file);
    return memory == MAP_FAILED ? NULL : memory;
}

EXPORT void nsp_unmap(void *memory, size_t size) { munmap(memory, size); }

// Each of these two moves one word, and answers false when the peer has gone. Neither can raise SIGPIPE.
EXPORT int nsp_send_word(int peer, uint32_t word) {
    return TEMP_FAILURE_RETRY(send(peer, &word, sizeof word, MSG_NOSIGNAL)) == sizeof word;
}

EXPORT int nsp_receive_word(int peer, uint32_t *word) {
    return TEMP_FAILURE_RETRY(recv(peer, word, sizeof *word, MSG_WAITALL)) == sizeof *word;
}

EXPORT void nsp_hang_up(int peer) { shutdown(peer, SHUT_RDWR); }

EXPORT void nsp_close(int peer) { close(peer); }
