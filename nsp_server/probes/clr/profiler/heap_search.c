// Lists the heap at the end of a full blocking collection, when the app is suspended and the dead are gone.
//
// The runtime's own heap callbacks would turn background collection off for good, and EnumerateGCHeapObjects is not
// in .NET 8. Basic GC events have neither fault. They give the heap's ranges, and the first two words of a method
// table, which every pluggable collector relies on, give each object's size.
#include "nsp.h"

#include <stdlib.h>

enum {
    MONITOR_SUSPENDS = 0x10000,
    HIGH_BASIC_GC = 0x10,
    WEAK_HANDLE = 1,
    OLDEST_GENERATION = 2,
    SMALLEST_OBJECT = 24,
    COUNT_BITS = 18,
    MAX_TYPES = 1 << (COUNT_BITS - 1),
};

typedef struct {
    uint16_t item_size;
    int16_t flags;
    uint32_t base_size;
} MethodTable;

typedef struct {
    uintptr_t type;
    uint32_t length;
} Object;

typedef struct {
    int32_t generation;
    uintptr_t start, length, reserved;
} Range;

typedef struct {
    uintptr_t type;
    size_t count;
} TypeCount;

static struct Search {
    bool is_wanted, is_full_collection;
    HRESULT result;
    size_t per_type, types;
    TypeCount *counts;
    void **handles;
    int count, room;
} search;

static TypeCount *count_of(uintptr_t type) {
    size_t slot = type * 0x9E3779B97F4A7C15u >> (64 - COUNT_BITS);
    while (search.counts[slot].type && search.counts[slot].type != type)
        slot = (slot + 1) % (1 << COUNT_BITS);
    search.types += !search.counts[slot].type;
    search.counts[slot].type = type;
    return &search.counts[slot];
}

static HRESULT keep(uintptr_t object, uintptr_t type) {
    if (count_of(type)->count++ >= search.per_type)
        return 0;
    if (search.count == search.room || search.types > MAX_TYPES)
        return E_OUTOFMEMORY;
    HRESULT result =
        INFO(INFO_CREATE_HANDLE, uintptr_t, int, void **)(info, object, WEAK_HANDLE, &search.handles[search.count]);
    search.count += result == 0;
    return result;
}

static HRESULT scan(const Range *range) {
    HRESULT result = 0;
    for (uintptr_t at = range->start, end = at + range->length; result == 0 && at + sizeof(Object) <= end;) {
        const Object *object = (const Object *)at;
        const MethodTable *type = (const MethodTable *)(object->type & ~(uintptr_t)7);
        if (!type || type->base_size < SMALLEST_OBJECT - sizeof(void *))
            return E_FAIL;
        size_t size = type->base_size;
        // The sign marks arrays, strings and free space.
        if (type->flags < 0)
            size += (size_t)type->item_size * object->length;
        else
            result = keep(at, (uintptr_t)type);
        at += (size + 7) & ~(size_t)7;
    }
    return result;
}

static HRESULT scan_heap(void) {
    uint32_t room = 0, count = 0;
    HRESULT result = INFO(INFO_GET_GENERATION_BOUNDS, uint32_t, uint32_t *, Range *)(info, 0, &room, NULL);
    if (result != 0)
        return result;
    Range *ranges = calloc(room, sizeof(Range));
    if (!ranges)
        return E_OUTOFMEMORY;
    result = INFO(INFO_GET_GENERATION_BOUNDS, uint32_t, uint32_t *, Range *)(info, room, &count, ranges);
    // The later generations hold large and pinned arrays, which threads may be setting up even now.
    for (uint32_t index = 0; result == 0 && index < count && index < room; index++)
        if (ranges[index].generation <= OLDEST_GENERATION)
            result = scan(&ranges[index]);
    free(ranges);
    return result;
}

HRESULT on_collection_started(Interface *, int generations, const int32_t *collected, int) {
    take_lock();
    search.is_full_collection = search.is_wanted && generations > OLDEST_GENERATION && collected[OLDEST_GENERATION];
    release_lock();
    return 0;
}

// A collection that lets the app go on before it has finished is a background one, and its heap is moving.
HRESULT on_resume_started(Interface *self) { return on_collection_started(self, 0, NULL, 0); }

HRESULT on_collection_finished(Interface *) {
    take_lock();
    if (search.is_full_collection) {
        search.result = scan_heap();
        search.is_wanted = search.is_full_collection = false;
    }
    release_lock();
    return 0;
}

static void *listen_to_collections(void *is_on) {
    INFO(INFO_SET_EVENT_MASK_2, uint32_t, uint32_t)(info, is_on ? MONITOR_SUSPENDS : 0, is_on ? HIGH_BASIC_GC : 0);
    return NULL;
}

// The next full blocking collection puts weak handles to at most `per_type` objects of each class into `handles`.
EXPORT void nsp_search_begin(int per_type, void **handles, int room) {
    on_native_thread(listen_to_collections, &search);
    TypeCount *counts = calloc(1 << COUNT_BITS, sizeof(TypeCount));
    take_lock();
    search = (struct Search){.is_wanted = counts != NULL,
                             .result = E_FAIL,
                             .per_type = per_type,
                             .counts = counts,
                             .handles = handles,
                             .room = room};
    release_lock();
}

// The caller frees the `count` handles, whatever the result.
EXPORT HRESULT nsp_search_end(int *count) {
    take_lock();
    struct Search taken = search;
    search = (struct Search){0};
    release_lock();
    on_native_thread(listen_to_collections, NULL);
    free(taken.counts);
    *count = taken.count;
    return taken.result;
}

EXPORT int nsp_item_size(const MethodTable *array_type) { return array_type->item_size; }
