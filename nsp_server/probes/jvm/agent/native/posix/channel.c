/* The agent's Unix socket. Java has these only from version 16. */
#define _GNU_SOURCE
#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <stdint.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "nsp.h"

enum { CHUNK = 32768, RETRY_MICROSECONDS = 100000 };

static struct sockaddr_un address = {.sun_family = AF_UNIX};
static int listener = -1;
static void (*on_connection)(int);
/* A JVM that is exiting waits 300 ms for threads in native code, so this wakes them. */
static int exiting = -1;

static bool wait_for(int descriptor, short event) {
    struct pollfd watched[] = {{descriptor, event, 0}, {exiting, POLLIN, 0}};
    while (poll(watched, 2, -1) < 0)
        if (errno != EINTR) return false;
    return !watched[1].revents;
}

static bool is_own_user(int connection) {
    struct ucred peer;
    socklen_t size = sizeof peer;
    return getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.uid == geteuid();
}

/* Not a Java thread, so an app with no daemon attached has none of ours. */
static void *accept_all(void *argument) {
    int own = (int)(intptr_t)argument;
    pthread_setname_np(pthread_self(), "nsp-listener");
    while (wait_for(own, POLLIN)) {
        int connection = accept4(own, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
        if (connection >= 0 && is_own_user(connection)) on_connection(connection);
        else if (connection >= 0) close(connection);
        else if (errno == EINVAL || errno == EBADF) break;
        else usleep(RETRY_MICROSECONDS);
    }
    close(own);
    return NULL;
}

bool open_channel(const char *path, void (*serve)(int)) {
    if (strlen(path) >= sizeof address.sun_path) return false;
    if (exiting < 0 && (exiting = eventfd(0, EFD_CLOEXEC)) < 0) return false;
    if (listener >= 0) shutdown(listener, SHUT_RDWR);
    strcpy(address.sun_path, path);
    on_connection = serve;
    unlink(path);

    pthread_t thread;
    listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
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
    eventfd_write(exiting, 1);
}

static bool should_retry(void) { return errno == EAGAIN || errno == EINTR; }

static jboolean receive(JNIEnv *jni, jclass owner, jint connection, jbyteArray into) {
    jbyte chunk[CHUNK];
    for (jint done = 0, size = (*jni)->GetArrayLength(jni, into); done < size;) {
        ssize_t count = recv(connection, chunk, size - done < CHUNK ? size - done : CHUNK, 0);
        if (count > 0) {
            (*jni)->SetByteArrayRegion(jni, into, done, (jint)count, chunk);
            done += (jint)count;
        } else if (count == 0 || !should_retry() || !wait_for(connection, POLLIN)) {
            return JNI_FALSE;
        }
    }
    return JNI_TRUE;
}

static void transmit(JNIEnv *jni, jclass owner, jint connection, jbyteArray from, jint size) {
    jbyte chunk[CHUNK];
    for (jint done = 0; done < size;) {
        jint length = size - done < CHUNK ? size - done : CHUNK;
        (*jni)->GetByteArrayRegion(jni, from, done, length, chunk);
        ssize_t count = send(connection, chunk, length, MSG_NOSIGNAL);
        if (count >= 0) done += (jint)count;
        else if (!should_retry() || !wait_for(connection, POLLOUT)) return;
    }
}

static void hang_up(JNIEnv *jni, jclass owner, jint connection) { close(connection); }

bool register_channel(JNIEnv *jni, jclass owner) {
    static const JNINativeMethod methods[] = {
        NATIVE("receive", "(I[B)Z", receive),
        NATIVE("transmit", "(I[BI)V", transmit),
        NATIVE("hangUp", "(I)V", hang_up),
    };
    return (*jni)->RegisterNatives(jni, owner, methods, COUNT(methods)) == JNI_OK;
}
