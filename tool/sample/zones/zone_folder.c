#include "sample/zones/zone_folder.h"

#include "os/os.h"
#include "profile/read.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static struct live_region map_file(int folder, const char *name)
{
    struct stat file;
    void *bytes = MAP_FAILED;
    int descriptor = openat(folder, name, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (descriptor < 0)
        return (struct live_region){NULL, 0};
    if (fstat(descriptor, &file) == 0 &&
        file.st_size >= (off_t)(REGION_LIVE_OFFSET + sizeof(struct region_live)))
        bytes = mmap(NULL, (size_t)file.st_size, PROT_READ, MAP_SHARED, descriptor, 0);
    close(descriptor);
    return bytes == MAP_FAILED ? (struct live_region){NULL, 0}
                               : (struct live_region){bytes, (size_t)file.st_size};
}

static void unmap(struct live_region region)
{
    munmap((void *)region.base, region.size);
}

/* Other versions lay out their open zones differently. */
static bool can_be_read(struct live_region region)
{
    return profile_check_header(region.base, region.size) == READ_OK &&
           live_region_header(region)->version == REGION_VERSION &&
           live_region_header(region)->live == REGION_LIVE_OFFSET;
}

/* A profile starts when the library is loaded, but its region is made at the first zone. */
static uint64_t time_of_making(struct live_region region)
{
    return larger_of(live_region_header(region)->start.os_ns,
                     load_relaxed(&live_region_control(region)->moments[0].os_ns));
}

static void take_file(struct zone_folder *folder, const char *name)
{
    struct live_region region = map_file(dirfd(folder->listing), name);
    unlinkat(dirfd(folder->listing), name, 0);
    if (!region.base)
        return;
    uint32_t pid = can_be_read(region) ? folder->find_writer(live_region_header(region)) : 0;
    if (pid == 0 ||
        !ARRAY_APPEND(folder->regions,
                      (struct found_region){pid, time_of_making(region), .process.region = region}))
        unmap(region);
}

static void take_new_files(struct zone_folder *folder)
{
    folder->listed_ns = os_now_ns();
    rewinddir(folder->listing);
    for (const struct dirent *item; (item = readdir(folder->listing));)
        if (fnmatch("*.lapse", item->d_name, 0) == 0)
            take_file(folder, item->d_name);
}

struct found_region *zone_folder_find(struct zone_folder *folder, uint32_t pid, uint64_t time_ns)
{
    struct found_region *oldest = NULL;
    if (folder->listing && time_ns >= folder->listed_ns)
        take_new_files(folder);
    for (uint32_t i = 0; i < folder->regions.count; i++) {
        struct found_region *region = &folder->regions.at[i];
        if (region->pid == pid && (!oldest || region->made_ns < oldest->made_ns))
            oldest = region;
    }
    return oldest;
}

static void remove_region(struct zone_folder *folder, struct found_region *region)
{
    unmap(region->process.region);
    free(region->process.records.at);
    index_map_free(&region->steps);
    *region = folder->regions.at[--folder->regions.count];
}

void zone_folder_forget(struct zone_folder *folder, uint32_t pid, uint64_t time_ns)
{
    for (struct found_region *region;
         (region = zone_folder_find(folder, pid, time_ns)) && region->made_ns < time_ns;)
        remove_region(folder, region);
}

void zone_folder_close(struct zone_folder *folder)
{
    while (folder->regions.count > 0)
        remove_region(folder, &folder->regions.at[0]);
    free(folder->regions.at);
    if (folder->listing)
        closedir(folder->listing);
}
