/* The public view, as a game would drive it. */
#include "support.h"

#include "lapse_view.h"

#include <math.h>
#include <pthread.h>
#include <unistd.h>
#ifndef _WIN32
#include <sys/wait.h>
#endif

#define MS UINT64_C(1000000)

static uint64_t now;
static lapse_view *view;

static uint64_t read_now(void)
{
    return now;
}

static void enter(const char *name, uint64_t self_ms)
{
    LAPSE_BEGIN_NAMED(name, strlen(name));
    now += self_ms * MS;
}

/* A frame of 20 ms when `ai` takes 4: update 1 { ai { math 2 } }, draw 7 { math 3 }, and 3 in no
 * zone. */
static void play_frame(uint64_t ai_ms)
{
    enter("update", 1);
    enter("ai", ai_ms);
    enter("math", 2);
    lapse_leave();
    lapse_leave();
    lapse_leave();
    enter("draw", 7);
    enter("math", 3);
    lapse_leave();
    lapse_leave();
    now += 3 * MS;
    LAPSE_COUNTER("ai", ai_ms);
    LAPSE_FRAME();
}

static int open_after_five_frames(void **state)
{
    lapse_clear();
    for (int i = 0; i < 5; i++)
        play_frame(4);
    view = lapse_view_open();
    return view ? 0 : -1;
}

static int close_view(void **state)
{
    lapse_view_close(view);
    return 0;
}

/* Each row as its name, indented by dots, with * at the cursor. */
static void assert_rows(const char *expected)
{
    char rows[256] = "";
    for (size_t i = 0; i < lapse_view_row_count(view); i++) {
        const lapse_view_row *row = lapse_view_row_at(view, i);
        snprintf(rows + strlen(rows), sizeof rows - strlen(rows), "%s%.*s%s%s", i ? " " : "",
                 row->indent, "....", row->name, i == lapse_view_cursor(view) ? "*" : "");
    }
    assert_string_equal(rows, expected);
}

static lapse_view_row row_named(lapse_view *from, const char *name)
{
    for (size_t i = 0; i < lapse_view_row_count(from); i++)
        if (strcmp(lapse_view_row_at(from, i)->name, name) == 0)
            return *lapse_view_row_at(from, i);
    return (lapse_view_row){0};
}

static void it_starts_from_the_history_with_a_title_headers_and_rows(void **state)
{
    assert_string_equal(lapse_view_title(view),
                        "20 ms/frame   50 fps   by self time   smoothing: fast");
    assert_rows("draw* math ai update");
    assert_string_equal(lapse_view_header(view, 2), "total");
    assert_string_equal(lapse_view_cell(view, 0, 2), "10.0 ms");
    assert_string_equal(lapse_view_cell(view, 0, 3), "50.0%");
    lapse_view_row math = row_named(view, "math");
    assert_true(math.self_ns == 5 * MS && math.calls == 2 && math.heat == 0 && math.max_depth == 1);
    assert_true(!math.has_children && row_named(view, "ai").has_children);
    assert_null(lapse_view_row_at(view, 4));
}

static void each_mode_has_its_rows(void **state)
{
    lapse_view_set_mode(view, LAPSE_MODE_TOTAL);
    assert_rows("draw* update ai math");
    lapse_view_set_mode(view, LAPSE_MODE_TREE);
    assert_rows("draw* .math update .ai ..math");
    lapse_view_set_mode(view, LAPSE_MODE_GRAPH);
    assert_rows(".(root) draw* .math");
}

static void select_goes_into_a_zone_and_parent_to_its_heaviest_caller(void **state)
{
    lapse_view_move_cursor(view, 1);
    lapse_view_select(view);
    assert_int_equal(lapse_view_mode(view), LAPSE_MODE_GRAPH);
    assert_rows(".draw .ai math*");
    assert_int_equal(lapse_view_row_at(view, 0)->role, LAPSE_ROLE_CALLER);
    lapse_view_set_cursor(view, 1);
    lapse_view_go_to_parent(view);
    assert_rows(".(root) draw* .math");
    lapse_view_go_to_parent(view);
    lapse_view_move_cursor(view, 100);
    assert_rows(".(root) draw .math*");
}

static void the_cursor_stays_with_its_zone(void **state)
{
    lapse_view_set_smoothing(view, LAPSE_SMOOTH_NONE);
    lapse_view_set_cursor(view, 2);
    play_frame(30);
    lapse_view_update(view);
    assert_rows("ai* draw math update");
}

static void a_paused_view_keeps_its_frames_and_steps_through_them(void **state)
{
    play_frame(24);
    play_frame(5);
    play_frame(6);
    lapse_view_update(view);
    lapse_view_go_to_slowest(view);
    for (int i = 0; i < 3000; i++)
        play_frame(1);
    lapse_view_update(view);
    assert_string_equal(lapse_view_title(view),
                        "40 ms/frame   25 fps   by self time   2 frames ago   paused");
    assert_true(row_named(view, "ai").self_ns == 24 * MS &&
                lapse_view_counter_at(view, 0)->last == 24);
    lapse_view_step(view, 1);
    assert_true(row_named(view, "ai").self_ns == 5 * MS);
    lapse_view_step(view, -1000);
    assert_int_equal(lapse_view_frames_ago(view), 7);
    lapse_view_set_paused(view, 0);
    lapse_view_update(view);
    assert_int_equal(lapse_view_frame_count(view), 1024);
    assert_true(lapse_view_frames_ago(view) == 0 && fabs(row_named(view, "ai").self_ns - MS) < 1);
}

static void views_keep_their_own_averages_and_agree_with_a_new_one(void **state)
{
    lapse_view *slow = lapse_view_open();
    lapse_view_set_smoothing(slow, LAPSE_SMOOTH_SLOW);
    for (int i = 0; i < 20; i++) {
        play_frame(24);
        lapse_view_update(view);
    }
    lapse_view_update(slow);
    lapse_view *late = lapse_view_open();
    assert_true(fabs(row_named(view, "ai").self_ns - 22 * MS) < 1);
    assert_true(fabs(row_named(slow, "ai").self_ns - (24 - 20 * pow(0.1, 0.8 / 2.5)) * MS) < 1);
    assert_true(row_named(late, "ai").self_ns == row_named(view, "ai").self_ns);
    lapse_view_close(slow);
    lapse_view_close(late);
}

static void new_zones_and_clears_show_at_the_next_update(void **state)
{
    enter("walk", 1);
    enter("walk", 100);
    lapse_leave();
    lapse_leave();
    LAPSE_COUNTER("late", 8);
    LAPSE_FRAME();
    lapse_view_update(view);
    assert_int_equal(row_named(view, "walk").max_depth, 2);
    assert_string_equal(lapse_view_counter_at(view, 1)->name, "late");
    lapse_clear();
    play_frame(4);
    lapse_view_update(view);
    assert_rows("draw* math ai update");
    assert_int_equal(lapse_view_frame_count(view), 1);
}

static void the_history_has_each_zones_self_time_under_a_lasting_id(void **state)
{
    play_frame(9);
    lapse_view_update(view);
    assert_true(lapse_view_frame_ns(view, 0) == 25 * MS && lapse_view_frame_ns(view, 1) == 20 * MS);
    const lapse_view_slice *slice;
    double sum = 0;
    for (size_t i = 0; (slice = lapse_view_slice_at(view, 0, i)); i++) {
        sum += slice->self_ns;
        assert_int_equal(slice->id, row_named(view, slice->name).id);
        assert_int_equal(slice->id, hash_bytes(0, slice->name, strlen(slice->name)));
    }
    assert_true(sum == 22 * MS);
    assert_null(lapse_view_slice_at(view, 6, 0));
}

static void without_frames_it_shows_figures_for_each_second(void **state)
{
    lapse_clear();
    enter("serve", 500);
    lapse_leave();
    now += 1500 * MS;
    lapse_view_update(view);
    assert_non_null(strstr(lapse_view_title(view), "for each second"));
    assert_true(row_named(view, "serve").self_ns == 250 * MS &&
                row_named(view, "serve").calls == 0.5);

    /* A watched second takes the place of the run so far, and leaves out time with recording off.
     */
    lapse_set_recording(0);
    lapse_view_update(view);
    assert_non_null(strstr(lapse_view_title(view), "recording is off"));
    now += 9000 * MS;
    lapse_set_recording(1);
    enter("serve", 800);
    lapse_leave();
    now += 200 * MS;
    sleep(1);
    lapse_view_update(view);
    assert_true(lapse_view_frame_count(view) == 1 && row_named(view, "serve").self_ns == 800 * MS);
}

static void *work_on_a_thread(void *unused)
{
    enter("worker", 90);
    lapse_leave();
    return unused;
}

static void a_change_of_smoothing_moves_neither_the_cursor_nor_names(void **state)
{
    pthread_t thread;
    pthread_create(&thread, NULL, work_on_a_thread, NULL);
    pthread_join(thread, NULL);
    LAPSE_FRAME();
    lapse_view_update(view);
    enter("latecomer", 900);
    lapse_leave();
    LAPSE_FRAME();
    lapse_view_update(view);
    lapse_view_set_cursor(view, 0);
    assert_string_equal(lapse_view_slice_at(view, 0, 0)->name, "latecomer");
    lapse_view_set_smoothing(view, LAPSE_SMOOTH_SLOW);
    assert_string_equal(lapse_view_slice_at(view, 0, 0)->name, "latecomer");
    assert_string_equal(lapse_view_row_at(view, lapse_view_cursor(view))->name, "latecomer");
}

static void a_graph_whose_zone_is_cleared_away_shows_the_heaviest(void **state)
{
    lapse_view_select(view);
    lapse_clear();
    enter("menu", 5);
    lapse_leave();
    LAPSE_FRAME();
    lapse_view_update(view);
    assert_rows(".(root) menu*");
}

#ifndef _WIN32
static void in_a_forked_child_it_shows_the_childs_frames(void **state)
{
    int status;
    if (fork() == 0) {
        for (int i = 0; i < 9; i++) {
            enter("child", 7);
            lapse_leave();
            LAPSE_FRAME();
        }
        lapse_view_update(view);
        _exit(lapse_view_row_count(view) != 1 || lapse_view_frame_count(view) != 9 ||
              row_named(view, "child").self_ns != 7 * MS);
    }
    wait(&status);
    assert_int_equal(status, 0);
}
#endif

#define TEST(name) cmocka_unit_test_setup_teardown(name, open_after_five_frames, close_view)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(it_starts_from_the_history_with_a_title_headers_and_rows),
        TEST(each_mode_has_its_rows),
        TEST(select_goes_into_a_zone_and_parent_to_its_heaviest_caller),
        TEST(the_cursor_stays_with_its_zone),
        TEST(a_paused_view_keeps_its_frames_and_steps_through_them),
        TEST(views_keep_their_own_averages_and_agree_with_a_new_one),
        TEST(new_zones_and_clears_show_at_the_next_update),
        TEST(the_history_has_each_zones_self_time_under_a_lasting_id),
        TEST(without_frames_it_shows_figures_for_each_second),
        TEST(a_change_of_smoothing_moves_neither_the_cursor_nor_names),
        TEST(a_graph_whose_zone_is_cleared_away_shows_the_heaviest),
#ifndef _WIN32
        TEST(in_a_forked_child_it_shows_the_childs_frames),
#endif
    };
    lapse_use_clock(read_now, 1000000000);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
