// The native half of the bridge. It is a notification-only profiler, which leaves the app's one profiler slot alone.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef _WIN32
#define EXPORT __declspec(dllexport)
#else
#define EXPORT __attribute__((visibility("default")))
#endif

typedef int32_t HRESULT;
#define E_FAIL ((HRESULT)0x80004005)
#define E_OUTOFMEMORY ((HRESULT)0x8007000E)

// Positions in the vtable of ICorProfilerInfo13.
enum {
    INFO_QUERY_INTERFACE = 0,
    INFO_GET_CLASS_ID_INFO = 14,
    INFO_GET_MODULE_INFO = 20,
    INFO_GET_ASSEMBLY_INFO = 26,
    INFO_GET_CLASS_LAYOUT = 40,
    INFO_GET_APP_DOMAIN_STATIC_ADDRESS = 50,
    INFO_GET_GENERATION_BOUNDS = 54,
    INFO_SET_EVENT_MASK_2 = 82,
    INFO_CREATE_HANDLE = 108,
};

typedef struct {
    void (**methods)(void);
} Interface;

extern Interface *info;

// The method in a slot of `info`, taking these types after `this`.
#define INFO(slot, ...) ((HRESULT(*)(Interface *, __VA_ARGS__))info->methods[slot])

// Most of the profiling API refuses a managed thread outside a callback, so `work` gets a thread of its own.
bool on_native_thread(void *(*work)(void *), void *argument);

// The library has one lock.
void take_lock(void), release_lock(void);

HRESULT on_collection_started(Interface *self, int generations, const int32_t *collected, int reason);
HRESULT on_collection_finished(Interface *self);
HRESULT on_resume_started(Interface *self);
