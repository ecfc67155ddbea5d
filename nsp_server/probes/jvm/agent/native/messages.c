/* Moves bytes between Java's arrays and a connection. */
#include "nsp.h"

enum { CHUNK = 32768 };

static jboolean receive(JNIEnv *jni, jclass owner, jint connection, jbyteArray into) {
    jbyte chunk[CHUNK];
    for (jint done = 0, count, size = (*jni)->GetArrayLength(jni, into); done < size; done += count) {
        if (!(count = read_some(connection, chunk, size - done < CHUNK ? size - done : CHUNK))) return JNI_FALSE;
        (*jni)->SetByteArrayRegion(jni, into, done, count, chunk);
    }
    return JNI_TRUE;
}

static void transmit(JNIEnv *jni, jclass owner, jint connection, jbyteArray from, jint size) {
    jbyte chunk[CHUNK];
    for (jint done = 0, count; done < size; done += count) {
        jint length = size - done < CHUNK ? size - done : CHUNK;
        (*jni)->GetByteArrayRegion(jni, from, done, length, chunk);
        if (!(count = write_some(connection, chunk, length))) return;
    }
}

static void end(JNIEnv *jni, jclass owner, jint connection) { hang_up(connection); }

bool register_channel(JNIEnv *jni, jclass owner) {
    static const JNINativeMethod methods[] = {
        NATIVE("receive", "(I[B)Z", receive),
        NATIVE("transmit", "(I[BI)V", transmit),
        NATIVE("hangUp", "(I)V", end),
    };
    return (*jni)->RegisterNatives(jni, owner, methods, COUNT(methods)) == JNI_OK;
}
