#include "symbols/variables.h"

#include "symbols/demangle.h"
#include "text/safe_text.h"

#include <inttypes.h>
#include <stdlib.h>

static bool is_loaded(const struct symbol_table *table, uint64_t address)
{
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(table->elf, i, &segment); i++)
        if (segment.p_type == PT_LOAD && address - segment.p_vaddr < segment.p_memsz)
            return true;
    return false;
}

char *variable_name_at(const struct symbol_table *table, uint64_t address)
{
    GElf_Off offset = 0;
    GElf_Sym symbol;
    const char *found = is_loaded(table, address)
                            ? dwfl_module_addrinfo(table->module, address + table->bias, &offset,
                                                   &symbol, NULL, NULL, NULL)
                            : NULL;
    char *name = found && GELF_ST_TYPE(symbol.st_info) == STT_OBJECT && offset < symbol.st_size
                     ? symbol_full_name(found)
                     : NULL;
    if (!name || offset == 0)
        return name;
    char *member = text_format("%s+0x%" PRIx64, name, (uint64_t)offset);
    free(name);
    return member;
}
