// A profiler that does nothing but take a slot.
static void *methods[256], *object = methods;

static int ignore(void) { return 0; }

static int query_interface(void *self, void *id, void **result) {
    *result = self;
    return 0;
}

// IClassFactory.CreateInstance and ICorProfilerCallback.Initialize share a slot, so each has a vtable.
static int create_instance(void *self, void *outer, void *id, void **result) {
    *result = &object;
    return 0;
}

static int load_as_notification_only(void *self, int *answer) {
    *answer = ONLY_LISTENS;
    return 0;
}

int DllGetClassObject(void *class_id, void *id, void **result) {
    static void *factory_methods[] = {query_interface, ignore, ignore, create_instance}, *factory = factory_methods;
    for (int slot = 0; slot < 256; slot++)
        methods[slot] = ignore;
    methods[0] = query_interface;
    methods[97] = load_as_notification_only;
    *result = &factory;
    return 0;
}
