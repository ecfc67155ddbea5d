/* What the parts of the JVMTI library share. Each part supplies some of the native methods of nsp.vm.Vm. */
#ifndef NSP_H
#define NSP_H

#include <jvmti.h>
#include <stdbool.h>

#define NATIVE(name, signature, function) {name, signature, __extension__(void *) function}
#define COUNT(array) ((jint)(sizeof(array) / sizeof *(array)))

extern JavaVM *vm;
extern jvmtiEnv *jvmti;

bool register_channel(JNIEnv *jni, jclass owner);
bool register_classes(JNIEnv *jni, jclass owner);
bool register_heap(JNIEnv *jni, jclass owner);

/* Hands each connection on the socket to `serve`, in place of any earlier socket. */
bool open_channel(const char *path, void (*serve)(int connection));
void close_channel(void);

void JNICALL count_prepared(jvmtiEnv *env, JNIEnv *jni, jthread thread, jclass prepared);

/* Moves objects from memory that `env` allocated into a new Java array. */
jobjectArray to_array(JNIEnv *jni, jvmtiEnv *env, const char *type, jobject *objects, jint count);

#endif
