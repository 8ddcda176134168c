#include "agent/loaded.h"

#include "agent/records.h"
#include "agent/system.h"

#include <link.h>
#include <sys/auxv.h>

static const struct link_map *program;
static uintptr_t program_header, vdso_header;
static uint32_t unloads;

/* The loader adds only at the end of its list, so it is enough to watch the last entry. */
static struct {
    uintptr_t last; /* or 0 */
    struct link_map last_entry;
    uint32_t unloads;
    bool is_busy;
} told;

bool loaded_start(void)
{
    const struct r_debug *loader = dlsym(RTLD_DEFAULT, "_r_debug");
    program = loader ? loader->r_map : NULL;
    program_header = getauxval(AT_PHDR) & ~(getauxval(AT_PAGESZ) - 1);
    vdso_header = getauxval(AT_SYSINFO_EHDR);
    return program != NULL;
}

void loaded_restart_after_fork(void)
{
    told.last = 0;
    told.is_busy = false;
}

void loaded_tell_again(void)
{
    fetch_and_add(&unloads, 1);
}

/* Unlike dlopen, it does not care who calls it. */
WRAPPER int dlclose(void *handle)
{
    int result = NEXT(dlclose)(handle);
    loaded_tell_again();
    return result;
}

static void copy_path(char *path, size_t size, const struct link_map *entry)
{
    char first = '\0';
    long length = 0;
    copy_what_is_there(&first, (uintptr_t)entry->l_name, 1);
    if (entry->l_addr == vdso_header && vdso_header != 0) {
        length = (long)copy_text(path, "[vdso]", size);
    } else if (first == '\0') {
        length = SYSTEM_CALL(SYS_readlink, "/proc/thread-self/exe", path, size - 1);
    } else {
        length = first == '/' ? 0 : SYSTEM_CALL(SYS_getcwd, path, size / 2);
        if (length > 0)
            path[length - 1] = '/';
        size_t used = length > 0 ? (size_t)length : 0;
        length = (long)(used +
                        copy_what_is_there(path + used, (uintptr_t)entry->l_name, size - 1 - used));
    }
    path[length > 0 ? length : 0] = '\0';
}

static bool tell_module(uintptr_t address, const struct link_map *entry)
{
    struct news_record *record = record_start(RECORD_MODULE);
    if (!record)
        return false;
    record->bias = entry->l_addr;
    record->is_first = address == (uintptr_t)program;
    record->first_bytes[0] = 0;
    copy_what_is_there(record->first_bytes, record->is_first ? program_header : entry->l_addr,
                       sizeof record->first_bytes);
    copy_path(record->path, sizeof record->path, entry);
    record_finish(&record->head);
    return true;
}

/* Another thread may be freeing it. */
static bool read_entry(struct link_map *entry, uintptr_t address)
{
    return copy_what_is_there(entry, address, sizeof *entry) == sizeof *entry;
}

static bool tell_new_entries(void)
{
    enum { MOST_AT_ONCE = 4096 };
    struct link_map entry = {0};
    uint32_t unloads_now = load_acquire(&unloads);
    /* libc also unloads modules of its own, and not through dlclose. */
    bool is_last_intact = told.last != 0 && told.unloads == unloads_now &&
                          read_entry(&entry, told.last) && entry.l_addr == told.last_entry.l_addr &&
                          entry.l_name == told.last_entry.l_name &&
                          entry.l_ld == told.last_entry.l_ld;
    uintptr_t next = is_last_intact ? (uintptr_t)entry.l_next : (uintptr_t)program;
    if (!is_last_intact)
        told.last = 0;
    told.unloads = unloads_now;
    for (int i = 0; next != 0; i++, next = (uintptr_t)entry.l_next) {
        if (i == MOST_AT_ONCE || !read_entry(&entry, next) || !tell_module(next, &entry))
            return false;
        told.last = next;
        told.last_entry = entry;
    }
    return true;
}

/* Whether nothing has changed, for a thread that finds another at work here. */
static bool is_up_to_date(void)
{
    struct link_map entry = {0};
    return load_relaxed(&told.unloads) == load_relaxed(&unloads) &&
           read_entry(&entry, load_relaxed(&told.last)) && !entry.l_next;
}

bool loaded_tell_changes(void)
{
    if (__atomic_exchange_n(&told.is_busy, true, __ATOMIC_ACQUIRE))
        return is_up_to_date();
    bool is_all_told = tell_new_entries();
    store_release(&told.is_busy, false);
    return is_all_told;
}
