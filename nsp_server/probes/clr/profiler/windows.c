// Threads, a lock, a clock and the main stack on Windows. `nsp.h` cannot be read beside Windows' own headers.
#ifdef _WIN32
#include <stdbool.h>
#include <windows.h>
// It needs the one above.
#include <tlhelp32.h>

typedef struct {
    void *(*work)(void *);
    void *argument;
} Job;

static SRWLOCK lock = SRWLOCK_INIT;

void take_lock(void) { AcquireSRWLockExclusive(&lock); }

void release_lock(void) { ReleaseSRWLockExclusive(&lock); }

static DWORD WINAPI run(void *job) {
    ((Job *)job)->work(((Job *)job)->argument);
    return 0;
}

bool on_native_thread(void *(*work)(void *), void *argument) {
    Job job = {work, argument};
    HANDLE thread = CreateThread(NULL, 0, run, &job, 0, NULL);
    return thread && WaitForSingleObject(thread, INFINITE) == WAIT_OBJECT_0 && CloseHandle(thread);
}

__declspec(dllexport) double nsp_thread_ms(void) {
    FILETIME began, ended, kernel, user;
    GetThreadTimes(GetCurrentThread(), &began, &ended, &kernel, &user);
    double high = (double)kernel.dwHighDateTime + user.dwHighDateTime;
    return (high * 0x1p32 + kernel.dwLowDateTime + user.dwLowDateTime) / 1e4;
}

// The process's oldest thread, or null.
static HANDLE open_main_thread(void) {
    HANDLE threads = CreateToolhelp32Snapshot(TH32CS_SNAPTHREAD, 0), oldest = NULL;
    THREADENTRY32 entry = {.dwSize = sizeof entry};
    FILETIME earliest, began, unused;
    for (BOOL more = Thread32First(threads, &entry); more; more = Thread32Next(threads, &entry)) {
        if (entry.th32OwnerProcessID != GetCurrentProcessId())
            continue;
        HANDLE thread = OpenThread(THREAD_QUERY_INFORMATION, FALSE, entry.th32ThreadID), spare = thread;
        if (GetThreadTimes(thread, &began, &unused, &unused, &unused) &&
            (!oldest || CompareFileTime(&began, &earliest) < 0))
            spare = oldest, oldest = thread, earliest = began;
        if (spare)
            CloseHandle(spare);
    }
    CloseHandle(threads);
    return oldest;
}

// The outermost words of the main thread's stack. The system copies them, so a thread that ends meanwhile is no fault.
__declspec(dllexport) int nsp_copy_main_stack(void **words, int room) {
    typedef LONG(NTAPI * Query)(HANDLE, int, void *, ULONG, ULONG *);
    static HANDLE thread;
    struct {
        LONG exit_status;
        NT_TIB *block;
        void *rest[4];
    } basic;
    NT_TIB block;
    Query query = (Query)(void *)GetProcAddress(GetModuleHandleW(L"ntdll"), "NtQueryInformationThread");
    if (!thread)
        thread = open_main_thread();
    if (query(thread, 0, &basic, sizeof basic, NULL) < 0 ||
        !ReadProcessMemory(GetCurrentProcess(), basic.block, &block, sizeof block, NULL))
        return 0;
    int count = min(room, (void **)block.StackBase - (void **)block.StackLimit);
    void *first = (void **)block.StackBase - count;
    return ReadProcessMemory(GetCurrentProcess(), first, words, count * sizeof *words, NULL) ? count : 0;
}
#endif
