/*
 * Entry points. The Java agent gets a class loader of its own, so the app's class path and module
 * graph stay as they were, and the runtime needs no module but java.base.
 *
 * The option is the folder for the socket. The jar lies beside this library.
 */
#include <stdio.h>

#include "nsp.h"

enum failure { NO_JVMTI = 101, NO_AGENT, NO_SOCKET };

JavaVM *vm;
jvmtiEnv *jvmti;

static char channel_folder[4096];
static jclass agent;
static jmethodID agent_serve;

#define TRY(result) \
    if (!(result) || (*jni)->ExceptionCheck(jni)) return NULL

static jobject call(JNIEnv *jni, jobject target, const char *name, const char *signature, jobject argument) {
    jmethodID method;
    TRY(method = (*jni)->GetMethodID(jni, (*jni)->GetObjectClass(jni, target), name, signature));
    return (*jni)->CallObjectMethod(jni, target, method, argument);
}

static jobject construct(JNIEnv *jni, const char *name, const char *signature, jobject first, jobject second) {
    jclass type;
    jmethodID constructor;
    TRY(type = (*jni)->FindClass(jni, name));
    TRY(constructor = (*jni)->GetMethodID(jni, type, "<init>", signature));
    return (*jni)->NewObject(jni, type, constructor, first, second);
}

static jobject new_loader(JNIEnv *jni) {
    jobject parent, name, file, uri, url, urls, loaders, platform;
    jmethodID get_platform;
    TRY(parent = library_folder(jni));
    TRY(name = (*jni)->NewStringUTF(jni, "agent.jar"));
    TRY(file = construct(jni, "java/io/File", "(Ljava/lang/String;Ljava/lang/String;)V", parent, name));
    TRY(uri = call(jni, file, "toURI", "()Ljava/net/URI;", NULL));
    TRY(url = call(jni, uri, "toURL", "()Ljava/net/URL;", NULL));
    TRY(urls = (*jni)->NewObjectArray(jni, 1, (*jni)->GetObjectClass(jni, url), url));
    TRY(loaders = (*jni)->FindClass(jni, "java/lang/ClassLoader"));
    TRY(get_platform = (*jni)->GetStaticMethodID(jni, loaders, "getPlatformClassLoader", "()Ljava/lang/ClassLoader;"));
    TRY(platform = (*jni)->CallStaticObjectMethod(jni, loaders, get_platform));
    return construct(jni, "java/net/URLClassLoader", "([Ljava/net/URL;Ljava/lang/ClassLoader;)V", urls, platform);
}

static jclass load_class(JNIEnv *jni, jobject loader, const char *name) {
    return call(jni, loader, "loadClass", "(Ljava/lang/String;)Ljava/lang/Class;", (*jni)->NewStringUTF(jni, name));
}

static jclass load_agent(JNIEnv *jni) {
    jobject loader, natives, entry, ours, base;
    TRY(loader = new_loader(jni));
    TRY(natives = load_class(jni, loader, "nsp.vm.Vm"));
    TRY(register_channel(jni, natives) && register_classes(jni, natives) && register_heap(jni, natives));
    TRY(ours = (*jni)->GetModule(jni, natives));
    TRY(base = (*jni)->GetModule(jni, (*jni)->GetObjectClass(jni, loader)));
    TRY((*jvmti)->AddModuleExports(jvmti, base, "jdk.internal.misc", ours) == JVMTI_ERROR_NONE);
    TRY(entry = load_class(jni, loader, "nsp.Session"));
    TRY(agent_serve = (*jni)->GetStaticMethodID(jni, entry, "serve", "(I)V"));
    return (*jni)->NewGlobalRef(jni, entry);
}

static void serve(int connection) {
    JNIEnv *jni;
    JavaVMAttachArgs thread = {JNI_VERSION_9, "nsp-accept", NULL};
    if ((*vm)->AttachCurrentThreadAsDaemon(vm, (void **)&jni, &thread) != JNI_OK) {
        hang_up(connection);
        return;
    }
    (*jni)->CallStaticVoidMethod(jni, agent, agent_serve, connection);
    if ((*jni)->ExceptionCheck(jni)) {
        (*jni)->ExceptionClear(jni);
        hang_up(connection);
    }
    (*vm)->DetachCurrentThread(vm);
}

static jint start(JNIEnv *jni) {
    if (!agent && (*jni)->PushLocalFrame(jni, 64) == JNI_OK) {
        agent = load_agent(jni);
        (*jni)->ExceptionClear(jni);
        (*jni)->PopLocalFrame(jni, NULL);
    }
    if (!agent) return NO_AGENT;
    (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_CLASS_PREPARE, NULL);
    (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_VM_DEATH, NULL);
    return open_channel(channel_folder, serve) ? JNI_OK : NO_SOCKET;
}

static void JNICALL on_init(jvmtiEnv *env, JNIEnv *jni, jthread thread) { start(jni); }

static void JNICALL on_death(jvmtiEnv *env, JNIEnv *jni) { close_channel(); }

static bool set_up(JavaVM *java, const char *socket_folder) {
    if (jvmti) return true;
    if (!socket_folder || (*java)->GetEnv(java, (void **)&jvmti, JVMTI_VERSION_11) != JNI_OK) return false;
    vm = java;
    snprintf(channel_folder, sizeof channel_folder, "%s", socket_folder);
    jvmtiCapabilities wanted = {.can_get_bytecodes = 1, .can_get_constant_pool = 1};
    jvmtiEventCallbacks callbacks = {.VMInit = on_init, .VMDeath = on_death, .ClassPrepare = count_prepared};
    (*jvmti)->AddCapabilities(jvmti, &wanted);
    (*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks);
    return true;
}

/* Any answer but JNI_OK would stop the JVM from starting. */
EXPORTED jint JNICALL Agent_OnLoad(JavaVM *java, char *options, void *reserved) {
    if (set_up(java, options)) (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_VM_INIT, NULL);
    return JNI_OK;
}

EXPORTED jint JNICALL Agent_OnAttach(JavaVM *java, char *options, void *reserved) {
    JNIEnv *jni;
    jvmtiPhase phase = JVMTI_PHASE_DEAD;
    if (set_up(java, options)) (*jvmti)->GetPhase(jvmti, &phase);
    if (phase != JVMTI_PHASE_LIVE || (*java)->GetEnv(java, (void **)&jni, JNI_VERSION_9) != JNI_OK) return NO_JVMTI;
    return start(jni);
}
