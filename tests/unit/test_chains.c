/* On CPUs other than x86-64, the kernel gives each sample's addresses. These are made up. */
#include "sample/paths.h"

#include <link.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <unistd.h>

#include <cmocka.h>

static struct profile profile;
static struct builder builder;
static struct modules modules = {.builder = &builder};
static struct unwinder unwinder = {.modules = &modules};
static struct paths paths = {.modules = &modules};
static address_space space;
static volatile int sink;

static void outer(void)
{
    sink = 1;
}

static void inner(void)
{
    sink = 2;
}

static int map_program(struct dl_phdr_info *program, size_t size, void *module)
{
    for (const ElfW(Phdr) *at = program->dlpi_phdr; at < program->dlpi_phdr + program->dlpi_phnum;
         at++) {
        uint64_t start = program->dlpi_addr + at->p_vaddr;
        if (at->p_type == PT_LOAD && (at->p_flags & PF_X))
            address_space_map(&space, (struct code_mapping){.start = start,
                                                            .end = start + at->p_memsz,
                                                            .file_offset = at->p_offset,
                                                            .module = module});
    }
    return 1;
}

static int set_up(void **state)
{
    char path[PATH_MAX];
    builder = builder_start(&profile, "sample");
    builder_add_measure(&builder, text_of_string("cpu"), "",
                        (struct measure){.known = KNOWN_ON_PATHS | KNOWN_ON_LINES});
    builder_add_thread(&builder, builder_add_process(&builder, 1, text_of_string("")), 1,
                       text_of_string(""));
    const struct sought_binary program = {.path = path, .build_id = ""};
    return !realpath("/proc/self/exe", path) ||
           !dl_iterate_phdr(map_program, modules_load(&modules, program));
}

static void assert_path(const char *expected, const uint64_t *chain, size_t length,
                        bool is_in_kernel)
{
    static uint64_t ns = 1;
    ns *= 2; /* which tells this sample's step from the others' */
    struct sample sample = {.pid = (uint32_t)getpid(), .chain = chain, .chain_length = length};
    *(is_in_kernel ? &sample.kernel_ns : &sample.user_ns) = ns;
    unwind(&unwinder, &sample, &space);
    paths_charge(&paths, (struct built_path){0, 0}, &unwinder.stack, &sample);
    assert_int_equal(builder.failure, BUILDER_WORKS);
    const struct profile_thread *thread = &builder.threads.at[0].thread;
    uint32_t step = thread->steps.count - 1;
    while (step > 0 && !(step_figures(thread, step)[COLUMN_CPU] & ns))
        step--;
    char path[256] = "";
    for (size_t used = 0; step != 0; step = thread->steps.at[step].from)
        used += (size_t)snprintf(path + used, sizeof path - used, "%s%s", used ? " " : "",
                                 profile_zone_name(&profile, thread->steps.at[step].zone).bytes);
    assert_string_equal(path, expected);
}

/* Both are written from the innermost function outward. */
#define ASSERT_PATH(expected, ...)                                                                 \
    assert_path(expected, (uint64_t[]){__VA_ARGS__}, COUNT_OF(((uint64_t[]){__VA_ARGS__})), false)
#define AT(function) ((uintptr_t)(function))
#define AFTER_CALL_IN(function) (AT(function) + 1)
#define IN_START (getauxval(AT_ENTRY) + 16)

static void a_chain_that_reaches_the_first_function_is_whole(void **state)
{
    ASSERT_PATH("inner outer _start", AT(inner), AFTER_CALL_IN(outer), IN_START);
    ASSERT_PATH("outer _start", AT(outer), IN_START, 0, AFTER_CALL_IN(inner));
}

static void a_chain_that_ends_anywhere_else_is_truncated(void **state)
{
    ASSERT_PATH("inner outer (truncated)", AT(inner), AFTER_CALL_IN(outer));
    ASSERT_PATH("inner (truncated)", AT(inner), 12, IN_START);
    ASSERT_PATH("(truncated)", 12);
}

static void recursion_is_folded_along_its_calls(void **state)
{
    uint64_t in = AFTER_CALL_IN(inner);
    uint64_t out = AFTER_CALL_IN(outer);
    ASSERT_PATH("outer inner outer _start", out, in, in, out, in, out, out, IN_START);
}

static void the_kernel_alone_is_no_broken_stack(void **state)
{
    assert_path("(kernel)", NULL, 0, true);
    assert_path("(truncated)", NULL, 0, false);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_chain_that_reaches_the_first_function_is_whole),
        cmocka_unit_test(a_chain_that_ends_anywhere_else_is_truncated),
        cmocka_unit_test(recursion_is_folded_along_its_calls),
        cmocka_unit_test(the_kernel_alone_is_no_broken_stack)};
    return cmocka_run_group_tests(tests, set_up, NULL);
}
