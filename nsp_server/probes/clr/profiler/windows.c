// Threads, a lock and a clock on Windows. `nsp.h` declares them, and cannot be read beside Windows' own headers.
#ifdef _WIN32
#include <stdbool.h>
#include <windows.h>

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
#endif
