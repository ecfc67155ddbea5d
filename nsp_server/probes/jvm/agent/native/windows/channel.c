/* The agent's named pipe. A connection is its handle, of which Windows uses only the low 32 bits. */
#include <windows.h>

#include <sddl.h>
#include <stdio.h>
#include <wchar.h>

#include "../nsp.h"

enum { BUFFER_BYTES = 1 << 20, RETRY_MILLISECONDS = 100, LONGEST_PATH = 4096 };

static HMODULE library;
static char name[MAX_PATH];
static SECURITY_ATTRIBUTES only_us = {.nLength = sizeof only_us};
static void (*on_connection)(int);
/* A JVM that is exiting waits 300 ms for threads in native code, so this wakes them. */
static HANDLE exiting;

static bool admit_only_own_user(void) {
    HANDLE token;
    union {
        TOKEN_USER own;
        char room[sizeof(TOKEN_USER) + SECURITY_MAX_SID_SIZE];
    } user;
    DWORD size;
    char *id, rule[256];
    if (!OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &token)) return false;
    bool is_known = GetTokenInformation(token, TokenUser, &user, sizeof user, &size);
    CloseHandle(token);
    if (!is_known || !ConvertSidToStringSidA(user.own.User.Sid, &id)) return false;
    snprintf(rule, sizeof rule, "D:P(A;;FA;;;%s)", id);
    LocalFree(id);
    void **made = &only_us.lpSecurityDescriptor;
    return ConvertStringSecurityDescriptorToSecurityDescriptorA(rule, SDDL_REVISION_1, made, NULL);
}

static HANDLE new_instance(DWORD flags) {
    return CreateNamedPipeA(name, PIPE_ACCESS_DUPLEX | FILE_FLAG_OVERLAPPED | flags, PIPE_REJECT_REMOTE_CLIENTS,
                            PIPE_UNLIMITED_INSTANCES, BUFFER_BYTES, BUFFER_BYTES, 0, &only_us);
}

static OVERLAPPED new_operation(void) { return (OVERLAPPED){.hEvent = CreateEventA(NULL, TRUE, FALSE, NULL)}; }

/* Waits for an operation that has just been started. -1 if it failed, else the bytes that it moved. */
static int finish(HANDLE pipe, OVERLAPPED *operation, BOOL is_done) {
    DWORD count = 0, error = is_done ? ERROR_SUCCESS : GetLastError();
    HANDLE watched[] = {operation->hEvent, exiting};
    if (error == ERROR_IO_PENDING && WaitForMultipleObjects(2, watched, FALSE, INFINITE) != WAIT_OBJECT_0)
        CancelIoEx(pipe, operation);
    bool is_good = error == ERROR_PIPE_CONNECTED ||
                   ((is_done || error == ERROR_IO_PENDING) && GetOverlappedResult(pipe, operation, &count, TRUE));
    CloseHandle(operation->hEvent);
    return is_good ? (int)count : -1;
}

/* Not a Java thread, so an app with no daemon attached has none of ours. */
static DWORD WINAPI accept_all(void *pipe) {
    while (WaitForSingleObject(exiting, 0) == WAIT_TIMEOUT) {
        OVERLAPPED operation = new_operation();
        bool is_connected = finish(pipe, &operation, ConnectNamedPipe(pipe, &operation)) >= 0;
        /* The next instance comes first, so that the name is never free for another to take. */
        HANDLE next;
        while ((next = new_instance(0)) == INVALID_HANDLE_VALUE) Sleep(RETRY_MILLISECONDS);
        if (is_connected) on_connection(HandleToLong(pipe));
        else CloseHandle(pipe);
        pipe = next;
    }
    CloseHandle(pipe);
    return 0;
}

/* A pipe is in no folder, and nothing can remove it, so one that is open stays. */
bool open_channel(const char *folder, void (*serve)(int)) {
    if (on_connection) return true;
    if (!exiting && !(exiting = CreateEventA(NULL, TRUE, FALSE, NULL))) return false;
    if (!only_us.lpSecurityDescriptor && !admit_only_own_user()) return false;
    snprintf(name, sizeof name, "\\\\.\\pipe\\nsp-jvm-%lu-" NSP_BUILD ".sock", GetCurrentProcessId());
    HANDLE pipe = new_instance(FILE_FLAG_FIRST_PIPE_INSTANCE), thread;
    if (pipe == INVALID_HANDLE_VALUE) return false;
    on_connection = serve;
    if ((thread = CreateThread(NULL, 0, accept_all, pipe, 0, NULL))) return CloseHandle(thread);
    on_connection = NULL;
    CloseHandle(pipe);
    return false;
}

void close_channel(void) {
    if (exiting) SetEvent(exiting);
}

int read_some(int connection, void *into, int size) {
    HANDLE pipe = LongToHandle(connection);
    OVERLAPPED operation = new_operation();
    int count = finish(pipe, &operation, ReadFile(pipe, into, size, NULL, &operation));
    return count < 0 ? 0 : count;
}

int write_some(int connection, const void *from, int size) {
    HANDLE pipe = LongToHandle(connection);
    OVERLAPPED operation = new_operation();
    int count = finish(pipe, &operation, WriteFile(pipe, from, size, NULL, &operation));
    return count < 0 ? 0 : count;
}

void hang_up(int connection) { CloseHandle(LongToHandle(connection)); }

BOOL WINAPI DllMain(HINSTANCE loaded, DWORD reason, void *reserved) {
    /* The JVM unloads a library whose start fails, and its callbacks would then point at nothing. */
    DWORD pinned = GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN;
    return reason != DLL_PROCESS_ATTACH || GetModuleHandleExW(pinned, (void *)loaded, &library);
}

jstring library_folder(JNIEnv *jni) {
    wchar_t path[LONGEST_PATH];
    if (!GetModuleFileNameW(library, path, LONGEST_PATH)) return NULL;
    return (*jni)->NewString(jni, path, (jsize)(wcsrchr(path, L'\\') - path));
}
