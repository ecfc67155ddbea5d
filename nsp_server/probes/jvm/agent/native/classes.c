/* Looks at classes without initialising them, and at fields without loading their types. */
#include <classfile_constants.h>
#include <stdatomic.h>
#include <stdint.h>
#include <string.h>

#include "nsp.h"

static atomic_int prepared_classes;

void JNICALL count_prepared(jvmtiEnv *env, JNIEnv *jni, jthread thread, jclass prepared) { prepared_classes++; }

static void release(void *memory) { (*jvmti)->Deallocate(jvmti, memory); }

static jobjectArray new_array(JNIEnv *jni, const char *type, jint count) {
    jclass element = (*jni)->FindClass(jni, type);
    return element ? (*jni)->NewObjectArray(jni, count, element, NULL) : NULL;
}

jobjectArray to_array(JNIEnv *jni, jvmtiEnv *env, const char *type, jobject *objects, jint count) {
    (*jni)->EnsureLocalCapacity(jni, count + 16);
    jobjectArray array = new_array(jni, type, count);
    for (jint i = 0; array && i < count; i++) (*jni)->SetObjectArrayElement(jni, array, i, objects[i]);
    (*env)->Deallocate(env, (unsigned char *)objects);
    return array;
}

static jbyteArray to_bytes(JNIEnv *jni, unsigned char *bytes, jint count) {
    jbyteArray array = (*jni)->NewByteArray(jni, count);
    if (array && count) (*jni)->SetByteArrayRegion(jni, array, 0, count, (jbyte *)bytes);
    release(bytes);
    return array;
}

static jint prepared_count(JNIEnv *jni, jclass owner) { return prepared_classes; }

static jobjectArray loaded_classes(JNIEnv *jni, jclass owner) {
    jint count = 0;
    jclass *classes = NULL;
    (*jvmti)->GetLoadedClasses(jvmti, &count, &classes);
    return to_array(jni, jvmti, "java/lang/Class", classes, count);
}

static jboolean is_initialised(JNIEnv *jni, jclass owner, jclass type) {
    jint status = 0;
    (*jvmti)->GetClassStatus(jvmti, type, &status);
    return (status & JVMTI_CLASS_STATUS_INITIALIZED) != 0;
}

static jobjectArray fields(JNIEnv *jni, jclass owner, jclass type) {
    jclass slot = (*jni)->FindClass(jni, "nsp/vm/Slot");
    if (!slot) return NULL;
    jmethodID make = (*jni)->GetMethodID(jni, slot, "<init>", "(Ljava/lang/Class;Ljava/lang/String;CIJ)V");
    jint count = 0;
    jfieldID *ids = NULL;
    (*jvmti)->GetClassFields(jvmti, type, &count, &ids);
    jobjectArray slots = make ? (*jni)->NewObjectArray(jni, count, slot, NULL) : NULL;
    for (jint i = 0; i < count && !(*jni)->ExceptionCheck(jni); i++) {
        char *name, *descriptor;
        jint modifiers = 0;
        if ((*jvmti)->GetFieldName(jvmti, type, ids[i], &name, &descriptor, NULL) != JVMTI_ERROR_NONE) continue;
        (*jvmti)->GetFieldModifiers(jvmti, type, ids[i], &modifiers);
        jobject text = (*jni)->NewStringUTF(jni, name);
        jlong id = (jlong)(intptr_t)ids[i];
        jobject made = text ? (*jni)->NewObject(jni, slot, make, type, text, descriptor[0], modifiers, id) : NULL;
        if (!(*jni)->ExceptionCheck(jni)) (*jni)->SetObjectArrayElement(jni, slots, i, made);
        (*jni)->DeleteLocalRef(jni, text);
        (*jni)->DeleteLocalRef(jni, made);
        release(name);
        release(descriptor);
    }
    release(ids);
    return slots;
}

/* One by one, so that a method which mentions a missing class does not hide the others. */
static jobjectArray methods(JNIEnv *jni, jclass owner, jclass type, jint required) {
    jint count = 0;
    jmethodID *ids = NULL;
    (*jvmti)->GetClassMethods(jvmti, type, &count, &ids);
    jobjectArray found = new_array(jni, "java/lang/reflect/Method", count);
    for (jint i = 0; found && i < count; i++) {
        char *name;
        jint modifiers = 0;
        (*jvmti)->GetMethodModifiers(jvmti, ids[i], &modifiers);
        if ((modifiers & required) != required) continue;
        if ((*jvmti)->GetMethodName(jvmti, ids[i], &name, NULL, NULL) != JVMTI_ERROR_NONE) continue;
        if (name[0] != '<') {
            jobject method = (*jni)->ToReflectedMethod(jni, type, ids[i], (modifiers & JVM_ACC_STATIC) != 0);
            (*jni)->ExceptionClear(jni);
            (*jni)->SetObjectArrayElement(jni, found, i, method);
            (*jni)->DeleteLocalRef(jni, method);
        }
        release(name);
    }
    release(ids);
    return found;
}

/* By name and descriptor, because JNI's FromReflectedMethod would initialise the class. */
static jbyteArray bytecodes(JNIEnv *jni, jclass owner, jclass type, jstring wanted) {
    const char *text = (*jni)->GetStringUTFChars(jni, wanted, NULL);
    if (!text) return NULL;
    jint count = 0, size = 0;
    jmethodID *ids = NULL;
    unsigned char *code = NULL;
    (*jvmti)->GetClassMethods(jvmti, type, &count, &ids);
    for (jint i = 0; i < count && !code; i++) {
        char *name, *descriptor;
        if ((*jvmti)->GetMethodName(jvmti, ids[i], &name, &descriptor, NULL) != JVMTI_ERROR_NONE) continue;
        size_t length = strlen(name);
        if (!strncmp(text, name, length) && !strcmp(text + length, descriptor))
            (*jvmti)->GetBytecodes(jvmti, ids[i], &size, &code);
        release(name);
        release(descriptor);
    }
    release(ids);
    (*jni)->ReleaseStringUTFChars(jni, wanted, text);
    return to_bytes(jni, code, size);
}

static jbyteArray constant_pool(JNIEnv *jni, jclass owner, jclass type) {
    jint entries, size = 0;
    unsigned char *pool = NULL;
    (*jvmti)->GetConstantPool(jvmti, type, &entries, &size, &pool);
    return to_bytes(jni, pool, size);
}

static jobject static_reference(JNIEnv *jni, jclass owner, jclass type, jlong id) {
    return (*jni)->GetStaticObjectField(jni, type, (jfieldID)(intptr_t)id);
}

/* A float is widened to a double, and a double gives its bits. */
static jlong static_bits(JNIEnv *jni, jclass owner, jclass type, jlong id, jchar kind) {
    jfieldID field = (jfieldID)(intptr_t)id;
    switch (kind) {
        case 'Z': return (*jni)->GetStaticBooleanField(jni, type, field);
        case 'B': return (*jni)->GetStaticByteField(jni, type, field);
        case 'C': return (*jni)->GetStaticCharField(jni, type, field);
        case 'S': return (*jni)->GetStaticShortField(jni, type, field);
        case 'I': return (*jni)->GetStaticIntField(jni, type, field);
        case 'J': return (*jni)->GetStaticLongField(jni, type, field);
        case 'F': return (jvalue){.d = (*jni)->GetStaticFloatField(jni, type, field)}.j;
        default: return (jvalue){.d = (*jni)->GetStaticDoubleField(jni, type, field)}.j;
    }
}

static jobject iterator_as(JNIEnv *jni, jclass owner, jobject collection, jclass base) {
    jmethodID method = (*jni)->GetMethodID(jni, base, "iterator", "()Ljava/util/Iterator;");
    return method ? (*jni)->CallNonvirtualObjectMethod(jni, collection, base, method) : NULL;
}

static jobject entries_as(JNIEnv *jni, jclass owner, jobject map, jclass base) {
    jmethodID method = (*jni)->GetMethodID(jni, base, "entrySet", "()Ljava/util/Set;");
    return method ? (*jni)->CallNonvirtualObjectMethod(jni, map, base, method) : NULL;
}

static jint size_as(JNIEnv *jni, jclass owner, jobject container, jclass base) {
    jmethodID method = (*jni)->GetMethodID(jni, base, "size", "()I");
    return method ? (*jni)->CallNonvirtualIntMethod(jni, container, base, method) : 0;
}

bool register_classes(JNIEnv *jni, jclass owner) {
    static const JNINativeMethod natives[] = {
        NATIVE("preparedCount", "()I", prepared_count),
        NATIVE("loadedClasses", "()[Ljava/lang/Class;", loaded_classes),
        NATIVE("isInitialised", "(Ljava/lang/Class;)Z", is_initialised),
        NATIVE("fields", "(Ljava/lang/Class;)[Lnsp/vm/Slot;", fields),
        NATIVE("methods", "(Ljava/lang/Class;I)[Ljava/lang/reflect/Method;", methods),
        NATIVE("bytecodes", "(Ljava/lang/Class;Ljava/lang/String;)[B", bytecodes),
        NATIVE("constantPool", "(Ljava/lang/Class;)[B", constant_pool),
        NATIVE("staticReference", "(Ljava/lang/Class;J)Ljava/lang/Object;", static_reference),
        NATIVE("staticBits", "(Ljava/lang/Class;JC)J", static_bits),
        NATIVE("iteratorAs", "(Ljava/lang/Object;Ljava/lang/Class;)Ljava/util/Iterator;", iterator_as),
        NATIVE("entriesAs", "(Ljava/lang/Object;Ljava/lang/Class;)Ljava/util/Set;", entries_as),
        NATIVE("sizeAs", "(Ljava/lang/Object;Ljava/lang/Class;)I", size_as),
    };
    return (*jni)->RegisterNatives(jni, owner, natives, COUNT(natives)) == JNI_OK;
}
