// The native half of the bridge under Mono: a profiler module that starts the bridge, and answers for its types.
#define _GNU_SOURCE
#include "../../profiler/nsp.h"

#include <dlfcn.h>
#include <limits.h>
#include <search.h>
#include <stdio.h>
#include <string.h>

// Mono's embedding API, which its executable exports.
void *mono_profiler_create(void *state);
void mono_profiler_set_runtime_initialized_callback(void *profiler, void (*callback)(void *));
void mono_profiler_set_jit_done_callback(void *profiler, void (*callback)(void *, void *, void *));
void *mono_domain_get(void), *mono_get_root_domain(void), *mono_domain_assembly_open(void *domain, const char *path);
void *mono_assembly_get_image(void *assembly), *mono_class_from_name(void *image, const char *space, const char *name);
void *mono_class_get_method_from_name(void *class, const char *name, int parameters);
void *mono_runtime_invoke(void *method, void *target, void **arguments, void **error);
void *mono_method_get_class(void *method), *mono_class_from_mono_type(void *type);
const char *mono_method_get_name(void *method);

// The classes whose static constructor Mono has compiled, which it does just before running it.
static void *started;

static int compare(const void *first, const void *second) { return (first > second) - (first < second); }

static void on_compiled(void *, void *method, void *) {
    if (strcmp(mono_method_get_name(method), ".cctor") || mono_domain_get() != mono_get_root_domain())
        return;
    void *class = mono_method_get_class(method);
    take_lock();
    tsearch(class, &started, compare);
    release_lock();
}

static void start_bridge(void *) {
    Dl_info self;
    char path[PATH_MAX];
    if (!dladdr(&started, &self) || !strrchr(self.dli_fname, '/'))
        return;
    int folder = strrchr(self.dli_fname, '/') - self.dli_fname;
    snprintf(path, sizeof path, "%.*s/Nsp.Bridge.dll", folder, self.dli_fname);
    void *assembly = mono_domain_assembly_open(mono_get_root_domain(), path), *error;
    void *class = assembly ? mono_class_from_name(mono_assembly_get_image(assembly), "Nsp", "MonoHook") : NULL;
    if (class)
        mono_runtime_invoke(mono_class_get_method_from_name(class, "Initialize", 0), NULL, NULL, &error);
}

EXPORT void mono_profiler_init_nsp(const char *) {
    void *profiler = mono_profiler_create(NULL);
    mono_profiler_set_jit_done_callback(profiler, on_compiled);
    mono_profiler_set_runtime_initialized_callback(profiler, start_bridge);
}

EXPORT int nsp_is_active(void) { return true; }

EXPORT int nsp_has_started(void *class) {
    take_lock();
    bool found = tfind(class, &started, compare);
    release_lock();
    return found;
}
