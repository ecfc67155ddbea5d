// The COM objects that the runtime loads, and what the bridge asks about types.
#include "nsp.h"

#define CORPROF_E_PROFILER_CANCEL_ACTIVATION ((HRESULT)0x80131375)

// Positions in the vtables of ICorProfilerCallback11 and IClassFactory.
enum {
    QUERY_INTERFACE = 0,
    CREATE_INSTANCE = 3,
    INITIALIZE = 3,
    RUNTIME_RESUME_STARTED = 45,
    GARBAGE_COLLECTION_STARTED = 73,
    GARBAGE_COLLECTION_FINISHED = 75,
    INITIALIZE_FOR_ATTACH = 80,
    LOAD_AS_NOTIFICATION_ONLY = 97,
    // With room for the callbacks of later runtimes.
    SLOTS = 256,
};

typedef void (*Method)(void);

static const struct {
    uint32_t a;
    uint16_t b, c;
    uint8_t d[8];
} IID_INFO_13 = {0x6E6C7EE2, 0x0701, 0x4EC2, {0x9D, 0x29, 0x2E, 0x87, 0x33, 0xB6, 0x69, 0x34}};

Interface *info;
static Method callback_methods[SLOTS], factory_methods[SLOTS];
static Interface callback = {callback_methods}, factory = {factory_methods};

static HRESULT ignore(void) { return 0; }

static HRESULT query_interface(Interface *self, const void *, Interface **result) {
    *result = self;
    return 0;
}

static HRESULT create_instance(Interface *, void *, const void *, Interface **result) {
    *result = &callback;
    return 0;
}

static HRESULT load_as_notification_only(Interface *, int32_t *answer) {
    *answer = 1;
    return 0;
}

static HRESULT initialize(Interface *, Interface *runtime) {
    if (info)
        return CORPROF_E_PROFILER_CANCEL_ACTIVATION;
    HRESULT (*query)(Interface *, const void *, Interface **) = (void *)runtime->methods[INFO_QUERY_INTERFACE];
    return query(runtime, &IID_INFO_13, &info);
}

__attribute__((constructor)) static void fill_vtables(void) {
    for (int slot = 0; slot < SLOTS; slot++)
        callback_methods[slot] = factory_methods[slot] = (Method)ignore;
    callback_methods[QUERY_INTERFACE] = factory_methods[QUERY_INTERFACE] = (Method)query_interface;
    factory_methods[CREATE_INSTANCE] = (Method)create_instance;
    callback_methods[INITIALIZE] = callback_methods[INITIALIZE_FOR_ATTACH] = (Method)initialize;
    callback_methods[LOAD_AS_NOTIFICATION_ONLY] = (Method)load_as_notification_only;
    callback_methods[RUNTIME_RESUME_STARTED] = (Method)on_resume_started;
    callback_methods[GARBAGE_COLLECTION_STARTED] = (Method)on_collection_started;
    callback_methods[GARBAGE_COLLECTION_FINISHED] = (Method)on_collection_finished;
}

EXPORT HRESULT DllGetClassObject(const void *, const void *, Interface **result) {
    *result = &factory;
    return 0;
}

EXPORT int nsp_is_active(void) { return info != NULL; }

// Fills `fields` with a token and an offset for each instance field that the class itself declares.
EXPORT HRESULT nsp_layout(uintptr_t type, void *fields, uint32_t room, uint32_t *count) {
    return INFO(INFO_GET_CLASS_LAYOUT, uintptr_t, void *, uint32_t, uint32_t *, uint32_t *)(info, type, fields, room,
                                                                                           count, NULL);
}

typedef struct {
    uintptr_t type;
    // Any one of its static fields.
    uint32_t field;
    int32_t is_initialised;
} Question;

typedef struct {
    Question *first;
    int count;
} Questions;

static uintptr_t domain_of(uintptr_t type) {
    uintptr_t module = 0, assembly = 0, domain = 0;
    INFO(INFO_GET_CLASS_ID_INFO, uintptr_t, uintptr_t *, void *)(info, type, &module, NULL);
    INFO(INFO_GET_MODULE_INFO, uintptr_t, void *, uint32_t, void *, void *, uintptr_t *)
    (info, module, NULL, 0, NULL, NULL, &assembly);
    INFO(INFO_GET_ASSEMBLY_INFO, uintptr_t, uint32_t, void *, void *, uintptr_t *, void *)
    (info, assembly, 0, NULL, NULL, &domain, NULL);
    return domain;
}

static void *answer(void *argument) {
    const Questions *questions = argument;
    uintptr_t domain = domain_of(questions->first->type);
    for (Question *asked = questions->first; asked < questions->first + questions->count; asked++) {
        void *address;
        // A static has an address only once its class's constructor has finished.
        asked->is_initialised = INFO(INFO_GET_APP_DOMAIN_STATIC_ADDRESS, uintptr_t, uint32_t, uintptr_t,
                                     void **)(info, asked->type, asked->field, domain, &address) == 0;
    }
    return NULL;
}

EXPORT void nsp_ask_initialised(Question *first, int count) {
    if (count > 0)
        on_native_thread(answer, &(Questions){first, count});
}
