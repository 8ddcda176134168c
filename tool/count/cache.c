#include "count/cache.h"

#include "count/planner.h"
#include "os/posix/saving.h"
#include "profile/arithmetic.h"

#include <dirent.h>
#include <fcntl.h>
#include <gelf.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

/* Less code than that is planned in about a hundredth of a second. */
enum { SMALLEST_KEPT_CODE = 512 << 10, MOST_KEPT_BYTES = 512 << 20 };

static uint64_t checksum_of(const struct plan *plan)
{
    return XXH3_64bits(&plan->size, plan->size - sizeof plan->checksum);
}

/* It takes the descriptor, which may be -1. */
static struct plan_file map_plan(int descriptor)
{
    struct stat file = {0};
    fstat(descriptor, &file);
    size_t size = (size_t)file.st_size;
    const struct plan *plan =
        size >= sizeof *plan ? mmap(NULL, size, PROT_READ, MAP_SHARED | MAP_POPULATE, descriptor, 0)
                             : MAP_FAILED;
    if (plan != MAP_FAILED && plan->size == size && plan->checksum == checksum_of(plan))
        return (struct plan_file){plan, descriptor};
    if (plan != MAP_FAILED)
        munmap((void *)plan, size);
    close(descriptor);
    return (struct plan_file){NULL, -1};
}

void plan_file_close(struct plan_file file)
{
    if (file.plan) {
        munmap((void *)file.plan, file.plan->size);
        close(file.descriptor);
    }
}

/* A plan is code that the program will run, so nobody else may have written it. */
static int enter_own_folder(int parent, const char *name)
{
    struct stat folder;
    int descriptor = openat(parent, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor < 0 && mkdirat(parent, name, 0700) == 0)
        descriptor = openat(parent, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (parent >= 0)
        close(parent);
    if (descriptor >= 0 && (fstat(descriptor, &folder) != 0 || folder.st_uid != geteuid() ||
                            (folder.st_mode & S_IWOTH))) {
        close(descriptor);
        return -1;
    }
    return descriptor;
}

static int open_folder(void)
{
    const char *cache = getenv("XDG_CACHE_HOME");
    const char *home = getenv("HOME");
    int folder = cache && cache[0] == '/' ? enter_own_folder(-1, cache)
                 : home && home[0] == '/' ? enter_own_folder(enter_own_folder(-1, home), ".cache")
                                          : -1;
    return enter_own_folder(enter_own_folder(folder, "lapse"), "plans");
}

/* Of all that is loaded, and the symbols. Debug info may be far larger, and changes no plan. */
static void hash_binary(XXH3_state_t *hash, Elf *elf)
{
    size_t size = 0;
    const char *bytes = elf_rawfile(elf, &size);
    GElf_Shdr header;
    XXH3_128bits_update(hash, bytes, smaller_of(size, sizeof(GElf_Ehdr)));
    for (Elf_Scn *section = NULL;
         (section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header);) {
        bool matters = (header.sh_flags & SHF_ALLOC) || header.sh_type == SHT_SYMTAB ||
                       header.sh_type == SHT_STRTAB;
        XXH3_128bits_update(hash, &header, sizeof header);
        if (matters && header.sh_type != SHT_NOBITS && header.sh_offset < size)
            XXH3_128bits_update(hash, bytes + header.sh_offset,
                                smaller_of(header.sh_size, size - header.sh_offset));
    }
}

static uint64_t size_of_code(Elf *elf)
{
    uint64_t size = 0;
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
        size += segment.p_type == PT_LOAD && (segment.p_flags & PF_X) ? segment.p_filesz : 0;
    return size;
}

/* Any other build of lapse may plan differently, so lapse itself is part of the name. */
static bool name_plan(char name[NAME_MAX], Elf *binary)
{
    int descriptor = open("/proc/self/exe", O_RDONLY | O_CLOEXEC);
    Elf *lapse = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
    XXH3_state_t *hash = lapse ? XXH3_createState() : NULL;
    bool is_named = hash != NULL;
    if (is_named) {
        XXH3_128bits_reset(hash);
        hash_binary(hash, lapse);
        hash_binary(hash, binary);
        XXH128_hash_t sum = XXH3_128bits_digest(hash);
        snprintf(name, NAME_MAX, "%016" PRIx64 "%016" PRIx64, sum.high64, sum.low64);
    }
    XXH3_freeState(hash);
    elf_end(lapse);
    close(descriptor);
    return is_named;
}

struct kept_plan {
    uint64_t used_at, size;
    char name[NAME_MAX + 1];
};

static int latest_first(const void *left, const void *right)
{
    return compare_numbers(((const struct kept_plan *)right)->used_at,
                           ((const struct kept_plan *)left)->used_at);
}

static void make_room(int folder, uint64_t needed)
{
    ARRAY_OF(struct kept_plan) kept = {NULL, 0, 0};
    DIR *listing = fdopendir(openat(folder, ".", O_RDONLY | O_CLOEXEC));
    struct stat file;
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        if (fstatat(folder, entry->d_name, &file, AT_SYMLINK_NOFOLLOW) != 0 ||
            !S_ISREG(file.st_mode) ||
            !ARRAY_APPEND(kept,
                          (struct kept_plan){(uint64_t)file.st_mtime, (uint64_t)file.st_size, ""}))
            continue;
        snprintf(kept.at[kept.count - 1].name, sizeof kept.at->name, "%s", entry->d_name);
    }
    ARRAY_SORT(kept, latest_first);
    for (uint32_t i = 0; i < kept.count; i++)
        if ((needed += kept.at[i].size) > MOST_KEPT_BYTES)
            unlinkat(folder, kept.at[i].name, 0);
    if (listing)
        closedir(listing);
    free(kept.at);
}

/* It takes the descriptor, which may be -1. */
static struct plan_file write_plan(int descriptor, const struct plan *plan)
{
    if (descriptor >= 0 && posix_write_all(descriptor, (const char *)plan, plan->size) == 0)
        return map_plan(descriptor);
    close(descriptor);
    return (struct plan_file){NULL, -1};
}

/* It gets its name only once it is whole. */
static struct plan_file keep_plan(int folder, const char *name, const struct plan *plan)
{
    char draft[32];
    make_room(folder, plan->size);
    struct plan_file file =
        write_plan(openat(folder, ".", O_TMPFILE | O_RDWR | O_CLOEXEC, 0600), plan);
    snprintf(draft, sizeof draft, "/proc/self/fd/%d", file.descriptor);
    unlinkat(folder, name, 0);
    linkat(AT_FDCWD, draft, folder, name, AT_SYMLINK_FOLLOW);
    return file;
}

static struct plan_file make_plan(Elf *binary, struct decoder *decoder, int folder,
                                  const char *name)
{
    struct plan_file file = {NULL, -1};
    struct plan *plan = planner_make(binary, decoder);
    if (!plan)
        return file;
    plan->checksum = checksum_of(plan);
    if (folder >= 0 && plan->refusal == 0 && plan->size <= MOST_KEPT_BYTES)
        file = keep_plan(folder, name, plan);
    if (!file.plan)
        file = write_plan(memfd_create("lapse-plan", MFD_CLOEXEC), plan);
    free(plan);
    return file;
}

struct plan_file cache_get_plan(int binary, struct decoder *decoder)
{
    char name[NAME_MAX];
    Elf *elf = elf_begin(binary, ELF_C_READ_MMAP, NULL);
    int folder =
        size_of_code(elf) >= SMALLEST_KEPT_CODE && name_plan(name, elf) ? open_folder() : -1;
    struct plan_file file = {NULL, -1};
    if (folder >= 0)
        file = map_plan(openat(folder, name, O_RDONLY | O_CLOEXEC | O_NOFOLLOW));
    if (file.plan)
        futimens(file.descriptor, NULL);
    else
        file = make_plan(elf, decoder, folder, name);
    if (folder >= 0)
        close(folder);
    elf_end(elf);
    return file;
}
