/* Windows: private, named and shared memory. */
#include "os/windows/win32.h"

#include <string.h>

void *os_private_memory(size_t size)
{
    DWORD host_error = GetLastError();
    void *memory = VirtualAlloc(NULL, size, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
    SetLastError(host_error);
    return memory;
}

void os_release_memory(void *memory, size_t size)
{
    (void)size;
    VirtualFree(memory, 0, MEM_RELEASE);
}

/* These two are for forked children, and there is no fork. */
void os_wipe_on_fork(void *memory, size_t size)
{
    (void)memory, (void)size;
}

void os_disown_memory(void *memory, size_t size)
{
    (void)memory, (void)size;
}

/*
 * Each view of a named mapping has its own address, so the mapping is only a signpost to private
 * memory. Other processes can write to it, so the memory begins with a label that proves it.
 */
struct memory_label {
    char name[120];
    HANDLE signpost;
};

static struct memory_label label_for(const char *name)
{
    struct memory_label label = {"", NULL};
    snprintf(label.name, sizeof label.name, "Local\\%s-%u", name, os_pid());
    return label;
}

void *os_create_named_memory(const char *name, size_t size)
{
    struct memory_label *label = os_private_memory(sizeof *label + size);
    if (!label)
        return NULL;
    *label = label_for(name);
    label->signpost = CreateFileMappingA(INVALID_HANDLE_VALUE, NULL, PAGE_READWRITE, 0,
                                         sizeof(void *), label->name);
    void **address = label->signpost && GetLastError() != ERROR_ALREADY_EXISTS
                         ? MapViewOfFile(label->signpost, FILE_MAP_WRITE, 0, 0, sizeof *address)
                         : NULL;
    if (address) {
        store_release(address, (void *)label);
        UnmapViewOfFile(address);
    }
    return label + 1;
}

void os_release_named_memory(void *memory, size_t size)
{
    struct memory_label *label = (struct memory_label *)memory - 1;
    if (label->signpost)
        CloseHandle(label->signpost);
    os_release_memory(label, sizeof *label + size);
}

void *os_find_named_memory(const char *name, const void *other_than)
{
    struct memory_label wanted = label_for(name);
    struct memory_label seen;
    HANDLE signpost = OpenFileMappingA(FILE_MAP_READ, FALSE, wanted.name);
    if (!signpost)
        return NULL;
    void **address = MapViewOfFile(signpost, FILE_MAP_READ, 0, 0, sizeof *address);
    struct memory_label *label = address ? load_acquire(address) : NULL;
    if (address)
        UnmapViewOfFile(address);
    CloseHandle(signpost);
    return label && label + 1 != other_than &&
                   ReadProcessMemory(GetCurrentProcess(), label, &seen, sizeof seen, NULL) &&
                   strncmp(seen.name, wanted.name, sizeof seen.name) == 0
               ? label + 1
               : NULL;
}

/* Memory is committed, and a file has its room on the disk, from the start. */
bool os_back_memory(void *memory, size_t size)
{
    (void)memory, (void)size;
    return true;
}

static int map_new_file(const char *path, size_t size, char **memory)
{
    HANDLE file = win32_create_file(path);
    if (file == INVALID_HANDLE_VALUE)
        return win32_errno();
    HANDLE mapping = CreateFileMappingA(file, NULL, PAGE_READWRITE, 0, (DWORD)size, NULL);
    *memory = mapping ? MapViewOfFile(mapping, FILE_MAP_WRITE, 0, 0, size) : NULL;
    int error = *memory ? 0 : win32_errno();
    if (mapping)
        CloseHandle(mapping);
    if (error != 0) {
        CloseHandle(file);
        os_remove(path);
        return error;
    }
    /* The handle stays open to hold the lock, which lies past the end and so stops no reader. */
    LockFile(file, (DWORD)size, 0, 1, 0);
    return 0;
}

int os_create_shared(struct os_shared *shared, const char *path, size_t size, size_t usable)
{
    (void)usable;
    char *memory = path ? NULL : os_private_memory(size);
    int error = path ? map_new_file(path, size, &memory) : memory ? 0 : ENOMEM;
    if (error == 0)
        *shared = (struct os_shared){.memory = memory, .size = size};
    return error;
}

/* The only such file is the tick page of `lapse run`, which holds another system's time. */
void *os_map_existing(const char *path, size_t size)
{
    (void)path, (void)size;
    return NULL;
}

uint64_t os_address_space_limit(void)
{
    return UINT64_MAX;
}

uint64_t os_locked_memory_limit(void)
{
    return UINT64_MAX;
}

uint64_t os_file_size_limit(void)
{
    return UINT64_MAX;
}
