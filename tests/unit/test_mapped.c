/* A region that shrinks or changes under the tool gives an error or a report, never a crash. */
#include "support.h"

/* The command has a function of this name. */
#undef fail

#include "api/own_profile.h"
#include "formats/formats.h"
#include "region/control.h"
#include "source/mapped.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static const struct region_header *region;
static struct mapped mapped;
static struct error error;
static int file;

static int record_region(void **state)
{
    for (int i = 0; i < 200; i++) {
        char name[16];
        LAPSE_ZONE("outer");
        LAPSE_BEGIN_NAMED(name, (size_t)snprintf(name, sizeof name, "zone %d", i % 50));
        LAPSE_COUNTER("round", i);
        LAPSE_FRAME();
    }
    region = region_header(&own_profile_settle()->region);
    return 0;
}

static void open_copy(void)
{
    char path[] = "mapped-XXXXXX";
    file = mkstemp(path);
    assert_int_equal(write(file, region, region->used), region->used);
    assert_true(mapped_open(&mapped, path, "the copy", &error));
    unlink(path);
}

static void close_copy(void)
{
    mapped_close(&mapped);
    close(file);
}

static bool read_and_report(void)
{
    struct profile profile = {0};
    bool is_read = mapped_read(&mapped, &profile, &error);
    assert_int_equal(profile.processes.count, is_read);
    FILE *nowhere = fopen("/dev/null", "w");
    struct report_options options = {.query.view = VIEW_TREE, .by_thread = true};
    if (is_read && profile.processes.at[0].history.frames.count > 0)
        options.span = SPAN_ONE_FRAME;
    assert_true(!is_read ||
                formats_write_report(nowhere, REPORT_FORMAT_TEXT, &profile, options, &error));
    fclose(nowhere);
    profile_free(&profile);
    return is_read;
}

static void shrinking_to_any_size_is_an_error(void **state)
{
    for (off_t size = region->used - 1; size >= 0; size -= size > 1000 || size == 0 ? 1000 : size) {
        open_copy();
        assert_true(read_and_report());
        assert_int_equal(ftruncate(file, size), 0);
        assert_false(read_and_report());
        assert_string_equal(error.cause, "the copy was truncated while it was being read.");
        close_copy();
    }
}

static void a_glance_at_a_vanished_header_is_remembered(void **state)
{
    open_copy();
    assert_int_equal(ftruncate(file, 0), 0);
    assert_false(mapped_is_recording(&mapped));
    assert_false(mapped_observe(&mapped).is_running);
    assert_int_equal(pwrite(file, region, region->used, 0), region->used);
    assert_false(read_and_report());
    assert_non_null(strstr(error.cause, "was truncated while"));
    close_copy();
}

static void shrinking_under_a_command_is_an_error(void **state)
{
    open_copy();
    void *header = mapped_open_for_writing(&mapped, mapped.size, &error);
    assert_int_equal(ftruncate(file, 0), 0);
    control_apply(header, CONTROL_CLEAR, (struct region_moment){1, 1}, false);
    assert_false(mapped_finish_writing(&mapped, header, &error));
    assert_non_null(strstr(error.cause, "was truncated while"));
    close_copy();
}

/* Each word is put back, so that readings keep getting far before they meet a change. */
static void scribble_for_ever(volatile uint32_t *words, uint32_t count)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    for (uint64_t seed = 1;;) {
        volatile uint32_t *word = &words[random_below(&seed, count)];
        const uint32_t own = *word;
        const uint32_t values[] = {0, UINT32_MAX, own + 64, words[random_below(&seed, count)]};
        for (int i = 0; own != 0 && i < 100; i++)
            *word = values[random_below(&seed, COUNT_OF(values))];
        *word = own;
    }
}

static void words_that_change_during_a_reading_do_no_harm(void **state)
{
    open_copy();
    void *words = mmap(NULL, mapped.size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    pid_t scribbler = fork();
    assert_true(scribbler >= 0);
    if (scribbler == 0)
        scribble_for_ever(words, (uint32_t)mapped.size / 4);
    for (int read = 0, refused = 0; read < 100 || refused < 100;) {
        bool is_read = read_and_report();
        assert_true(is_read || strncmp(error.cause, "the copy ", strlen("the copy ")) == 0);
        read += is_read;
        refused += !is_read;
    }
    kill(scribbler, SIGKILL);
    waitpid(scribbler, NULL, 0);
    munmap(words, mapped.size);
    close_copy();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shrinking_to_any_size_is_an_error),
        cmocka_unit_test(a_glance_at_a_vanished_header_is_remembered),
        cmocka_unit_test(shrinking_under_a_command_is_an_error),
        cmocka_unit_test(words_that_change_during_a_reading_do_no_harm),
    };
    return cmocka_run_group_tests(tests, record_region, NULL);
}
