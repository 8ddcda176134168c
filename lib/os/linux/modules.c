/* Linux: the programs and libraries that are loaded. */
#include "os/os.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

struct module_search {
    uintptr_t code;
    struct os_module *found;
};

static void append_build_id(struct os_module *module, const char *notes, size_t size,
                            size_t alignment)
{
    for (const char *end = notes + size; (size_t)(end - notes) >= sizeof(ElfW(Nhdr));) {
        const ElfW(Nhdr) *note = (const void *)notes;
        size_t id_at = (size_t)round_up_to(sizeof *note + note->n_namesz, alignment);
        size_t note_size = (size_t)round_up_to(id_at + note->n_descsz, alignment);
        if (note_size > (size_t)(end - notes))
            return;
        if (note->n_type == NT_GNU_BUILD_ID && note->n_namesz == sizeof "GNU" &&
            memcmp(note + 1, "GNU", sizeof "GNU") == 0 &&
            2 * (size_t)note->n_descsz < sizeof module->name - module->name_length) {
            const unsigned char *id = (const unsigned char *)notes + id_at;
            module->name[module->name_length++] = '\0';
            for (size_t i = 0; i < 2 * (size_t)note->n_descsz; i++)
                module->name[module->name_length++] =
                    "0123456789abcdef"[id[i / 2] >> (i % 2 ? 0 : 4) & 15];
            return;
        }
        notes += note_size;
    }
}

/* After `ld.so PROGRAM`, the kernel has loaded no interpreter, and takes ld.so for the program. */
static bool was_started_by_loader(const struct dl_phdr_info *program)
{
    for (size_t i = 0; i < program->dlpi_phnum; i++)
        if (program->dlpi_phdr[i].p_type == PT_INTERP)
            return getauxval(AT_BASE) == 0;
    return false;
}

static size_t module_path(const struct dl_phdr_info *loaded, char path[OS_PATH_MAX])
{
    const char *loaded_as = loaded->dlpi_name ? loaded->dlpi_name : "";
    if (loaded_as[0] == '\0' && was_started_by_loader(loaded) && getauxval(AT_EXECFN))
        loaded_as = (const char *)getauxval(AT_EXECFN);
    if (loaded_as[0] != '\0')
        return os_absolute_path(loaded_as, path) ? strlen(path) : 0;
    ssize_t length = readlink("/proc/self/exe", path, OS_PATH_MAX);
    return length > 0 ? (size_t)length : 0;
}

static int consider_module(struct dl_phdr_info *loaded, size_t size, void *context)
{
    (void)size;
    const struct module_search *search = context;
    const ElfW(Phdr) *end = loaded->dlpi_phdr + loaded->dlpi_phnum;
    uintptr_t base = UINTPTR_MAX;
    uintptr_t code_end = 0;
    for (const ElfW(Phdr) *segment = loaded->dlpi_phdr; segment < end; segment++) {
        uintptr_t start = loaded->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_LOAD && base == UINTPTR_MAX)
            base = start - segment->p_offset;
        if (segment->p_type == PT_LOAD && (segment->p_flags & PF_X))
            code_end = start + segment->p_memsz;
    }
    if (search->code < base || search->code >= code_end)
        return 0;
    struct os_module *module = search->found;
    module->base = base;
    module->size = code_end - base;
    module->name_length = module_path(loaded, module->name);
    for (const ElfW(Phdr) *segment = loaded->dlpi_phdr; segment < end; segment++)
        if (segment->p_type == PT_NOTE)
            append_build_id(module, (const char *)(loaded->dlpi_addr + segment->p_vaddr),
                            segment->p_memsz, segment->p_align == 8 ? 8 : 4);
    return 1;
}

bool os_find_module(uintptr_t code, struct os_module *module)
{
    struct module_search search = {code, module};
    return dl_iterate_phdr(consider_module, &search) != 0;
}

const char *os_symbol_at(uintptr_t code)
{
    Dl_info symbol;
    return dladdr((void *)code, &symbol) ? symbol.dli_sname : NULL;
}

static const void *module_holding(uintptr_t address)
{
    Dl_info module;
    return dladdr((void *)address, &module) ? module.dli_fbase : NULL;
}

bool os_unloads_with_library(uintptr_t code)
{
    const void *own = module_holding((uintptr_t)module_holding);
    return own && own == module_holding(code) && own != module_holding(getauxval(AT_PHDR));
}
