/* What the parts of the JVMTI library share. Each part supplies some of the native methods of nsp.vm.Vm. */
#ifndef NSP_H
#define NSP_H

#include <jvmti.h>
#include <stdbool.h>

#define NATIVE(name, signature, function) {name, signature, __extension__(void *) function}
#define COUNT(array) ((jint)(sizeof(array) / sizeof *(array)))

#ifdef _WIN32
#define EXPORTED __declspec(dllexport)
#else
#define EXPORTED JNIEXPORT
#endif

extern JavaVM *vm;
extern jvmtiEnv *jvmti;

bool register_channel(JNIEnv *jni, jclass owner);
bool register_classes(JNIEnv *jni, jclass owner);
bool register_heap(JNIEnv *jni, jclass owner);

/* Each system's channel.c has the rest. */

/* Hands each connection to `serve`, in place of any earlier channel. */
bool open_channel(const char *folder, void (*serve)(int connection));
void close_channel(void);
void hang_up(int connection);
/* These wait, and give the number of bytes moved, which is 0 once the connection has ended. */
int read_some(int connection, void *into, int size);
int write_some(int connection, const void *from, int size);
/* The folder that holds this library. */
jstring library_folder(JNIEnv *jni);

void JNICALL count_prepared(jvmtiEnv *env, JNIEnv *jni, jthread thread, jclass prepared);

/* Moves objects from memory that `env` allocated into a new Java array. */
jobjectArray to_array(JNIEnv *jni, jvmtiEnv *env, const char *type, jobject *objects, jint count);

#endif
