/* The agent's Unix socket. Java has these only from version 16. */
#define _GNU_SOURCE
#define _DARWIN_C_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "../nsp.h"

enum { RETRY_MICROSECONDS = 100000 };

static struct sockaddr_un address = {.sun_family = AF_UNIX};
static int listener = -1;
static void (*on_connection)(int);
/* A JVM that is exiting waits 300 ms for threads in native code, so this wakes them. */
static int exiting[2] = {-1, -1};

static bool wait_for(int descriptor, short event) {
    struct pollfd watched[] = {{descriptor, event, 0}, {exiting[0], POLLIN, 0}};
    while (poll(watched, 2, -1) < 0)
        if (errno != EINTR) return false;
    return !watched[1].revents;
}

#ifdef __APPLE__
#define SEND_FLAGS 0

static int closed_on_exec(int descriptor) { return fcntl(descriptor, F_SETFD, FD_CLOEXEC) == 0 ? descriptor : -1; }

static int new_socket(void) { return closed_on_exec(socket(AF_UNIX, SOCK_STREAM, 0)); }

static bool new_pipe(int *ends) {
    return pipe(ends) == 0 && closed_on_exec(ends[0]) >= 0 && closed_on_exec(ends[1]) >= 0;
}

static int accept_one(int own) {
    int connection = accept(own, NULL, NULL), on = 1;
    if (connection < 0) return -1;
    setsockopt(connection, SOL_SOCKET, SO_NOSIGPIPE, &on, sizeof on);
    fcntl(connection, F_SETFL, O_NONBLOCK);
    return closed_on_exec(connection);
}

static bool is_own_user(int connection) {
    uid_t user;
    gid_t group;
    return getpeereid(connection, &user, &group) == 0 && user == geteuid();
}

static void name_thread(const char *name) { pthread_setname_np(name); }
#else
#define SEND_FLAGS MSG_NOSIGNAL

static int new_socket(void) { return socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0); }

static bool new_pipe(int *ends) { return pipe2(ends, O_CLOEXEC) == 0; }

static int accept_one(int own) { return accept4(own, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK); }

static bool is_own_user(int connection) {
    struct ucred peer;
    socklen_t size = sizeof peer;
    return getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.uid == geteuid();
}

static void name_thread(const char *name) { pthread_setname_np(pthread_self(), name); }
#endif

/* Not a Java thread, so an app with no daemon attached has none of ours. */
static void *accept_all(void *argument) {
    int own = (int)(intptr_t)argument;
    name_thread("nsp-listener");
    while (wait_for(own, POLLIN)) {
        int connection = accept_one(own);
        if (connection >= 0 && is_own_user(connection)) on_connection(connection);
        else if (connection >= 0) close(connection);
        else if (errno == EINVAL || errno == EBADF) break;
        else usleep(RETRY_MICROSECONDS);
    }
    close(own);
    return NULL;
}

bool open_channel(const char *folder, void (*serve)(int)) {
    char path[sizeof address.sun_path];
    if (snprintf(path, sizeof path, "%s/jvm-%d-" NSP_BUILD ".sock", folder, getpid()) >= (int)sizeof path) return false;
    if (exiting[0] < 0 && !new_pipe(exiting)) return false;
    if (listener >= 0) shutdown(listener, SHUT_RDWR);
    strcpy(address.sun_path, path);
    on_connection = serve;
    unlink(path);

    pthread_t thread;
    listener = new_socket();
    if (bind(listener, (struct sockaddr *)&address, sizeof address) == 0 && chmod(path, 0600) == 0 &&
        listen(listener, SOMAXCONN) == 0 && pthread_create(&thread, NULL, accept_all, (void *)(intptr_t)listener) == 0)
        return pthread_detach(thread) == 0;
    close(listener);
    listener = -1;
    return false;
}

void close_channel(void) {
    if (listener < 0) return;
    unlink(address.sun_path);
    while (write(exiting[1], "", 1) < 0 && errno == EINTR) continue;
}

static bool should_retry(void) { return errno == EAGAIN || errno == EINTR; }

int read_some(int connection, void *into, int size) {
    ssize_t count;
    while ((count = recv(connection, into, size, 0)) < 0)
        if (!should_retry() || !wait_for(connection, POLLIN)) return 0;
    return (int)count;
}

int write_some(int connection, const void *from, int size) {
    ssize_t count;
    while ((count = send(connection, from, size, SEND_FLAGS)) < 0)
        if (!should_retry() || !wait_for(connection, POLLOUT)) return 0;
    return (int)count;
}

void hang_up(int connection) { close(connection); }

jstring library_folder(JNIEnv *jni) {
    Dl_info library;
    char folder[PATH_MAX];
    if (!dladdr(&vm, &library)) return NULL;
    snprintf(folder, sizeof folder, "%s", library.dli_fname);
    *strrchr(folder, '/') = '\0';
    return (*jni)->NewStringUTF(jni, folder);
}
