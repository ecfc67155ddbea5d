/* The two searches that pause the app. Both follow references from the roots, so neither finds a dead object. */
#include <string.h>

#include "nsp.h"

/* The class of a weak reference is tagged with -1 less the index of its referent field. A variable's slot is added. */
enum tag { FOUND = 1, OUR_THREAD, WANTED_CLASS, VARIABLE };

/* The innermost frame of a method called `main`. A class may have several, as Kotlin's do. */
struct main_frame {
    jmethodID candidates[4], method;
    jint position, slots;
    bool has_seen_thread;
};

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
    return to_array(jni, env, "java/lang/Object", objects, count);
}

static void find_mains(jclass type, struct main_frame *frame) {
    jint count = 0, found = 0;
    jmethodID *methods = NULL;
    (*jvmti)->GetClassMethods(jvmti, type, &count, &methods);
    for (jint i = 0; i < count && found < (jint)COUNT(frame->candidates); i++) {
        char *name;
        if ((*jvmti)->GetMethodName(jvmti, methods[i], &name, NULL, NULL) != JVMTI_ERROR_NONE) continue;
        if (!strcmp(name, "main")) frame->candidates[found++] = methods[i];
        (*jvmti)->Deallocate(jvmti, (unsigned char *)name);
    }
    (*jvmti)->Deallocate(jvmti, (unsigned char *)methods);
}

static bool is_variable(struct main_frame *frame, const jvmtiHeapReferenceInfoStackLocal *local) {
    for (jint i = 0; !frame->method && i < (jint)COUNT(frame->candidates); i++) {
        if (frame->candidates[i] != local->method) continue;
        frame->method = local->method;
        frame->position = (jint)local->location;
    }
    return frame->method && local->method == frame->method && local->slot >= 0 && local->slot < frame->slots;
}

static void store_variables(JNIEnv *jni, jvmtiEnv *env, jobjectArray variables, jint slots) {
    jlong wanted[slots], *tags = NULL;
    jint count = 0;
    jobject *objects = NULL;
    for (jint slot = 0; slot < slots; slot++) wanted[slot] = VARIABLE + slot;
    (*env)->GetObjectsWithTags(env, slots, wanted, &count, &objects, &tags);
    (*jni)->EnsureLocalCapacity(jni, count + 16);
    for (jint i = 0; i < count; i++) (*jni)->SetObjectArrayElement(jni, variables, tags[i] - VARIABLE, objects[i]);
    (*env)->Deallocate(env, (unsigned char *)objects);
    (*env)->Deallocate(env, (unsigned char *)tags);
}

static bool is_ours(jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo *info) {
    return (kind == JVMTI_HEAP_REFERENCE_STACK_LOCAL && info->stack_local.thread_tag == OUR_THREAD) ||
           (kind == JVMTI_HEAP_REFERENCE_JNI_LOCAL && info->jni_local.thread_tag == OUR_THREAD);
}

static jint JNICALL on_root(jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo *info, jlong class_tag,
                            jlong holder_class_tag, jlong size, jlong *tag, jlong *holder_tag, jint length,
                            void *state) {
    struct main_frame *frame = state;
    /* HotSpot gives threads and native references before classes. Stopping here spares it a pass over the heap. */
    if (kind == JVMTI_HEAP_REFERENCE_SYSTEM_CLASS && frame->has_seen_thread) return JVMTI_VISIT_ABORT;
    frame->has_seen_thread |= kind == JVMTI_HEAP_REFERENCE_THREAD;
    bool is_held = kind == JVMTI_HEAP_REFERENCE_STACK_LOCAL || kind == JVMTI_HEAP_REFERENCE_JNI_LOCAL ||
                   kind == JVMTI_HEAP_REFERENCE_JNI_GLOBAL || kind == JVMTI_HEAP_REFERENCE_THREAD;
    if (is_held && !*tag && !is_ours(kind, info)) *tag = FOUND;
    if (kind == JVMTI_HEAP_REFERENCE_STACK_LOCAL && is_variable(frame, &info->stack_local) && *tag == FOUND)
        *tag = VARIABLE + info->stack_local.slot;
    return 0;
}

static jint JNICALL on_reference(jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo *info, jlong class_tag,
                                 jlong holder_class_tag, jlong size, jlong *tag, jlong *holder_tag, jint length,
                                 void *state) {
    jint *room = state;
    bool is_weak = kind == JVMTI_HEAP_REFERENCE_FIELD && holder_class_tag == -1 - info->field.index;
    if (is_weak || is_ours(kind, info) || *tag == OUR_THREAD) return 0;
    if (class_tag == WANTED_CLASS && !*tag) {
        *tag = FOUND;
        if (--*room == 0) return JVMTI_VISIT_ABORT;
    }
    return JVMTI_VISIT_OBJECTS;
}

static jobjectArray roots(JNIEnv *jni, jclass owner, jobjectArray our_threads, jclass main_class,
                          jobjectArray variables, jintArray position) {
    jvmtiEnv *env = begin(jni, our_threads);
    if (!env) return NULL;
    struct main_frame frame = {.slots = (*jni)->GetArrayLength(jni, variables)};
    if (main_class) find_mains(main_class, &frame);
    jobjectArray found = search(jni, env, on_root, &frame);
    if (found) {
        store_variables(jni, env, variables, frame.slots);
        (*jni)->SetIntArrayRegion(jni, position, 0, 1, &frame.position);
    }
    (*env)->DisposeEnvironment(env);
    return found;
}

static jobjectArray instances(JNIEnv *jni, jclass owner, jobjectArray our_threads, jobjectArray wanted,
                              jobjectArray weak, jintArray referent_indices, jint most) {
    jvmtiEnv *env = begin(jni, our_threads);
    if (!env) return NULL;
    tag_all(jni, env, weak, -1, referent_indices);
    tag_all(jni, env, wanted, WANTED_CLASS, NULL);
    jobjectArray found = search(jni, env, on_reference, &most);
    (*env)->DisposeEnvironment(env);
    return found;
}

bool register_heap(JNIEnv *jni, jclass owner) {
    static const JNINativeMethod methods[] = {
        NATIVE("roots", "([Ljava/lang/Thread;Ljava/lang/Class;[Ljava/lang/Object;[I)[Ljava/lang/Object;", roots),
        NATIVE("instances", "([Ljava/lang/Thread;[Ljava/lang/Class;[Ljava/lang/Class;[II)[Ljava/lang/Object;",
               instances),
    };
    return (*jni)->RegisterNatives(jni, owner, methods, COUNT(methods)) == JNI_OK;
}
