/* The two searches that pause the app. Both follow references from the roots, so neither finds a dead object. */
#include "nsp.h"

/* The class of a weak reference is tagged with -1 less the index of its referent field. */
enum tag { FOUND = 1, OUR_THREAD, WANTED_CLASS };

static void tag_all(JNIEnv *jni, jvmtiEnv *env, jobjectArray objects, jlong tag, jintArray less) {
    for (jint i = 0, count = (*jni)->GetArrayLength(jni, objects); i < count; i++) {
        jint offset = 0;
        if (less) (*jni)->GetIntArrayRegion(jni, less, i, 1, &offset);
        jobject object = (*jni)->GetObjectArrayElement(jni, objects, i);
        (*env)->SetTag(env, object, tag - offset);
        (*jni)->DeleteLocalRef(jni, object);
    }
}

/* Each search has its own environment, whose tags go with it. */
static jvmtiEnv *begin(JNIEnv *jni, jobjectArray our_threads) {
    jvmtiEnv *env;
    jvmtiCapabilities wanted = {.can_tag_objects = 1};
    if ((*vm)->GetEnv(vm, (void **)&env, JVMTI_VERSION_11) != JNI_OK) return NULL;
    (*env)->AddCapabilities(env, &wanted);
    tag_all(jni, env, our_threads, OUR_THREAD, NULL);
    return env;
}

static jobjectArray search(JNIEnv *jni, jvmtiEnv *env, jvmtiHeapReferenceCallback callback, void *state) {
    jvmtiHeapCallbacks callbacks = {.heap_reference_callback = callback};
    jlong found = FOUND;
    jint count = 0;
    jobject *objects = NULL;
    (*env)->FollowReferences(env, 0, NULL, NULL, &callbacks, state);
    (*env)->GetObjectsWithTags(env, 1, &found, &count, &objects, NULL);
    jobjectArray array = to_array(jni, env, "java/lang/Object", objects, count);
    (*env)->DisposeEnvironment(env);
    return array;
}

static bool is_ours(jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo *info) {
    return (kind == JVMTI_HEAP_REFERENCE_STACK_LOCAL && info->stack_local.thread_tag == OUR_THREAD) ||
           (kind == JVMTI_HEAP_REFERENCE_JNI_LOCAL && info->jni_local.thread_tag == OUR_THREAD);
}

static jint JNICALL on_root(jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo *info, jlong class_tag,
                            jlong holder_class_tag, jlong size, jlong *tag, jlong *holder_tag, jint length,
                            void *state) {
    bool is_held = kind == JVMTI_HEAP_REFERENCE_STACK_LOCAL || kind == JVMTI_HEAP_REFERENCE_JNI_LOCAL ||
                   kind == JVMTI_HEAP_REFERENCE_JNI_GLOBAL || kind == JVMTI_HEAP_REFERENCE_THREAD;
    if (is_held && !*tag && !is_ours(kind, info)) *tag = FOUND;
    return 0;
}

static jint JNICALL on_reference(jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo *info, jlong class_tag,
                                 jlong holder_class_tag, jlong size, jlong *tag, jlong *holder_tag, jint length,
                                 void *state) {
    jint *room = state;
    bool is_weak = kind == JVMTI_HEAP_REFERENCE_FIELD && holder_class_tag == -1 - info->field.index;
    if (is_weak || is_ours(kind, info)) return 0;
    if (class_tag == WANTED_CLASS && !*tag) {
        *tag = FOUND;
        if (--*room == 0) return JVMTI_VISIT_ABORT;
    }
    return JVMTI_VISIT_OBJECTS;
}

static jobjectArray roots(JNIEnv *jni, jclass owner, jobjectArray our_threads) {
    jvmtiEnv *env = begin(jni, our_threads);
    return env ? search(jni, env, on_root, NULL) : NULL;
}

static jobjectArray instances(JNIEnv *jni, jclass owner, jobjectArray our_threads, jobjectArray wanted,
                              jobjectArray weak, jintArray referent_indices, jint most) {
    jvmtiEnv *env = begin(jni, our_threads);
    if (!env) return NULL;
    tag_all(jni, env, weak, -1, referent_indices);
    tag_all(jni, env, wanted, WANTED_CLASS, NULL);
    return search(jni, env, on_reference, &most);
}

bool register_heap(JNIEnv *jni, jclass owner) {
    static const JNINativeMethod methods[] = {
        NATIVE("roots", "([Ljava/lang/Thread;)[Ljava/lang/Object;", roots),
        NATIVE("instances", "([Ljava/lang/Thread;[Ljava/lang/Class;[Ljava/lang/Class;[II)[Ljava/lang/Object;",
               instances),
    };
    return (*jni)->RegisterNatives(jni, owner, methods, COUNT(methods)) == JNI_OK;
}
