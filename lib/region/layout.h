/*
 * The bytes of a region, live or saved. docs/format.md explains them.
 *
 * Records refer to each other by their offset from the header, and 0 is none. A record is filled
 * before the store that links it, so the region is valid after any instruction. Fields under
 * "writer" mean nothing to a reader and are zero in a saved profile.
 */
#ifndef LAPSE_REGION_LAYOUT_H
#define LAPSE_REGION_LAYOUT_H

#include "os/compiler.h"

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "lapse supports little-endian machines only"
#endif

#define REGION_MAGIC "\x89LAPSE\r\n"
#define REGION_MAX_SIZE UINT32_C(0xffff0000)

/* Aligned on 32-bit machines too, where that makes accesses atomic. */
typedef uint64_t region_u64 __attribute__((aligned(8)));

enum {
    REGION_VERSION = 3,
    REGION_LIVE_OFFSET = 512,
    REGION_TEXT_MAX = 65535,
    REGION_THREAD_NAME_SIZE = 128,
    REGION_CONTROL_SLOTS = 8,
    REGION_MOMENTS = 128,
    REGION_FRAMES_KEPT = 1024,
    REGION_OCTAVES = 64,
    REGION_BUCKETS_PER_OCTAVE = 16,
};

enum clock_kind {
    CLOCK_KIND_COUNTER,
    CLOCK_KIND_OS,
    CLOCK_KIND_CPU,
    CLOCK_KIND_TICK,
    CLOCK_KIND_SUPPLIED,
    CLOCK_KIND_NONE, /* saved only: the library did not record it, and its figures are in tables */
    CLOCK_KIND_CYCLES,
    CLOCK_KINDS
};

static inline const char *clock_kind_name(uint32_t kind)
{
    static const char *const names[CLOCK_KINDS] = {"counter",  "os",   "cpu",   "tick",
                                                   "supplied", "none", "cycles"};
    return kind < CLOCK_KINDS ? names[kind] : "unknown";
}

/* Each thread has its own count, and the control's times are the OS's. */
static inline bool clock_is_per_thread(uint32_t kind)
{
    return kind == CLOCK_KIND_CPU || kind == CLOCK_KIND_CYCLES;
}

enum process_state {
    PROCESS_UNKNOWN,
    PROCESS_RUNNING,
    PROCESS_EXITED,
    PROCESS_KILLED,
    PROCESS_STATES
};

enum warning_code {
    WARNING_UNMATCHED_END,
    WARNING_MISSING_END,
    WARNING_CLOCK_STEPPED_BACK,
    WARNING_DROPPED_REENTRANT,
    WARNING_DROPPED_NO_MEMORY,
    WARNING_FRAME_DROPPED,
    WARNING_COUNTER_DROPPED,
    WARNING_INCOMPLETE_FILE,
    WARNING_TOTAL_ESTIMATED,
    WARNING_STACK_SWITCHED,
    WARNING_SWITCH_DROPPED,
    WARNING_CYCLES_LOST,
    WARNING_TIMELINE_DROPPED,
    WARNING_CHILD_NOT_KEPT,
    WARNING_OUTPUT_WITHHELD,
    WARNING_NOT_KEPT,
    WARNING_MESSAGE_WITHHELD,
    WARNING_CLOCK_UNLOADED,
    WARNING_FILE_SKIPPED,
    WARNING_SAMPLES_LOST,
    WARNING_STACKS_JOINED,
    WARNING_SAMPLED_BY_SIGNAL,
    WARNING_NOT_SAMPLED,
    WARNING_CALLS_UNKNOWN, /* its count is of functions, and its line is one of the reasons below */
    WARNING_WAITS_UNKNOWN,
    WARNING_ALLOCATIONS_UNSEEN,
    WARNING_ALLOCATIONS_LOST,
    WARNING_LABEL_DROPPED,
    WARNING_CODES_RESERVED = 32,
};

/* Why a sampled function's calls are not known. */
enum uncounted_reason {
    UNCOUNTED_IN_SYSTEM = 1,  /* in a library of the system's, which only `--calls all` counts */
    UNCOUNTED_NO_BOUNDS,      /* no unwind information says where it begins and ends */
    UNCOUNTED_NO_ROOM,        /* no counter can be put safely in front of it */
    UNCOUNTED_READS_OWN_CODE, /* its binary looks at or changes its code, as Go's do */
    UNCOUNTED_OUT_OF_REACH,   /* a static, set-user-id or debugged program ran it */
    UNCOUNTED_REFUSED,        /* the system refused memory or changed code, or lapse was stopped */
    UNCOUNTED_NOT_LOADED,     /* in generated code, the loader or the vDSO */
    UNCOUNTED_FILE_GONE,      /* its file was deleted or changed before its names were read */
    UNCOUNTED_REASONS
};

/* What is known of a process from its start. */
struct region_facts {
    region_u64 identity; /* random: tells apart processes with one pid */
    region_u64 boot_id;
    region_u64 start_wall_ns;
    region_u64 ticks_per_second; /* 0: derive it from the samples */
    region_u64 memory_limit;
    uint32_t pid;
    uint32_t clock;
    uint16_t wanted_clock;
    uint16_t pmu_refusal;  /* why that was not `cycles` after all */
    uint32_t zone_cost_ps; /* of one empty zone, or thousandths of the unit; 0 if not measured */
    char host[64];
    char unit[32]; /* empty for time */
};

/* A unit's name is limited to what every format can print as it stands. */
static inline bool unit_name_allows(char letter, bool is_first)
{
    return ((letter | 0x20) >= 'a' && (letter | 0x20) <= 'z') || (letter >= '0' && letter <= '9') ||
           letter == '_' || (!is_first && (letter == ' ' || letter == '-' || letter == '.'));
}

#define TICK_PERIOD_NS UINT64_C(100000)

/* How punctually the tick clock was advanced. */
struct region_ticker {
    region_u64 period_ns;
    region_u64 first_ns;
    region_u64 last_ns;
    region_u64 late_ns; /* the sum of the gaps that were far longer than the period */
    region_u64 longest_gap_ns;
    region_u64 silent_ns; /* saved only: how long before the end it stopped, if that was long */
};

static inline struct region_ticker region_ticker_copy(const struct region_ticker *live)
{
    struct region_ticker copy;
    copy.silent_ns = load_acquire(&live->silent_ns);
    copy.late_ns = load_acquire(&live->late_ns);
    copy.longest_gap_ns = load_acquire(&live->longest_gap_ns);
    copy.period_ns = load_acquire(&live->period_ns);
    copy.first_ns = load_acquire(&live->first_ns);
    copy.last_ns = load_acquire(&live->last_ns);
    return copy;
}

/* The clock and the OS's monotonic time at one moment. os_ns is stored last, and 0 is none. */
struct region_moment {
    region_u64 ticks;
    region_u64 os_ns;
};

struct region_header {
    char magic[8];
    uint32_t version;
    uint32_t header_size;
    uint32_t size;          /* of the region; the next one in the file begins there */
    uint32_t regions_after; /* how many follow in the file */
    uint32_t live;          /* REGION_LIVE_OFFSET, or 0 in a saved profile */
    uint32_t command;       /* struct region_text: arguments, each ending in NUL */
    uint32_t first_thread;
    uint32_t first_section;
    uint32_t used; /* no record lies past this */
    uint32_t state;
    uint32_t end_signal;
    uint32_t paused;          /* saved only: recording was off */
    uint32_t rate_spread_ppm; /* saved only: deviation over mean of the clock's rate */
    uint32_t has_timeline;    /* saved only: it was on */
    struct region_moment start;
    struct region_moment end;
    struct region_facts facts;
    struct region_ticker ticker;
    uint32_t warnings[WARNING_CODES_RESERVED]; /* counts that belong to no thread */
    /* Versions 1 and 2 end here. */
    region_u64 checksum;      /* saved only; see checksum.h */
    region_u64 pid_namespace; /* live only: in which its pid and thread ids hold; 0 if unknown */
    uint32_t exit_code;
    uint16_t has_exit_code;
    uint8_t has_saved_itself; /* with lapse_save, so at a moment of its own choosing */
    uint8_t usual_column;     /* saved only: among the measures that the library records */
};

enum { REGION_LEAST_HEADER_SIZE = offsetof(struct region_header, checksum) };

static inline bool region_header_is_whole(const struct region_header *header)
{
    return header->header_size >= sizeof *header;
}

/* Begins each optional part of a region. A reader skips the kinds that it does not know. */
struct region_section {
    uint32_t next;
    uint32_t kind;
    uint32_t size;
    uint32_t reserved;
};

enum section_kind {
    SECTION_HISTORY = 1,
    SECTION_COUNTER,
    SECTION_VERSION_2_EDGES,
    SECTION_VERSION_2_LINES,
    SECTION_TIMELINE,
    SECTION_SLOW_CALL,
    SECTION_LAUNCH,
    SECTION_TABLES,
    SECTION_TIMELINE_GAPS,
    SECTION_SAMPLE_COUNTS,
    SECTION_LOCKS,
    SECTION_COUNTER_CHANGES,
    SECTION_MESSAGES,
    SECTION_COUNTER_RING,
    SECTION_FRAME_SET
};

enum measure_quality { QUALITY_EXACT, QUALITY_SAMPLED, QUALITY_ESTIMATED, QUALITIES };

/* Without this, only each zone's own share is known, and call paths are an estimate. */
#define KNOWN_ON_PATHS 1u
#define KNOWN_ON_EDGES 2u
#define KNOWN_ON_LINES 4u
/* It is the process's clock: single calls, frames, timelines and open zones count in it. */
#define KNOWN_ON_TRACKS 8u
/* Only where a thread has a figure for a zone or an edge. Elsewhere it is unknown, not 0. */
#define KNOWN_IN_PART 16u
/* It is how things stand, and not a sum over time. So it has no rate, and a stretch has all of it.
 */
#define KNOWN_AS_LEVEL 32u

enum { MEASURE_NAME_SIZE = 64, MOST_MEASURES = 1024 };

/* One thing that was measured, such as time, calls or cache misses. */
struct measure {
    char name[MEASURE_NAME_SIZE];
    char unit[32]; /* empty for time */
    uint8_t quality;
    uint8_t known;
    uint8_t is_maximum;    /* figures combine to their largest, not to their sum */
    uint8_t is_repeatable; /* the same work always gives the same figure, so one run is enough */
};

/* The measures follow, and then each thread's figures, as numbers coded as in frames. */
struct region_tables {
    struct region_section section;
    char engine[16];
    region_u64 samples;
    uint32_t measure_count;
    uint16_t usual_column;
    uint16_t usually_shows_inlined;
};

/* A process's place among the others of its run. */
struct launch {
    region_u64 family; /* the identity of its first ancestor by fork, or its own; 0 if unknown */
    uint32_t rank;
    uint32_t has_rank;
};

struct region_launch {
    struct region_section section;
    struct launch launch;
};

/* The latest frames, in a queue of blocks. Frames are numbered from the start, across clears. */
struct region_history {
    struct region_section section;
    region_u64 clears;      /* it counts as empty while this lags the control's */
    region_u64 first_frame; /* since the last clear */
    region_u64 frame_count;
    region_u64 frames_lost;   /* for want of room */
    region_u64 end;           /* the newest block, and below it how many of its bytes are filled */
    region_u64 oldest_serial; /* blocks before this one have been taken back */
    region_u64 closed_recorded; /* when the newest frame ended */
    /* writer */
    uint32_t oldest_block;
    uint32_t reserved;
};

/* The frames of LAPSE_FRAME_NAMED, for one name. */
struct region_frame_set {
    struct region_history history;
    region_u64 longest_ticks; /* since the last clear */
    region_u64 total_ticks;   /* the same; it lacks the pauses between frames */
    region_u64 pause_ticks;   /* since the newest frame ended */
    uint32_t name;
    uint32_t reserved;
};

enum { MOST_FRAME_SETS = 32 };

#define NO_FRAME_BEGINS UINT32_MAX

/* `size` bytes follow, as frame_codec.h describes. A frame may go on in the next block. */
struct region_history_block {
    region_u64 serial;
    region_u64 first_frame; /* the first to begin in this block or after it */
    uint32_t first_frame_at;
    uint32_t size;
    uint32_t previous;
    /* writer */
    uint32_t next;
};

/* The values are the bits of doubles. */
struct region_counter {
    struct region_section section;
    region_u64 clears; /* it counts as never set while this differs from the control's */
    region_u64 last, min, max;
    uint32_t name;
    uint32_t reserved;
    /* writer */
    region_u64 frame_min, frame_max;
};

/*
 * One finished call. Calls are stored as they end, so each follows those inside it. One that is too
 * long or deep has all ones for its ticks, and follows a record that holds the two in full. Labels,
 * messages and counters' values have records of the same size; see span_codec.h.
 */
struct region_span {
    region_u64 start_ticks;
    region_u64 rest; /* from the top: its step's offset over 64, its depth, its ticks */
};

enum {
    SPAN_TICK_BITS = 28,
    SPAN_DEPTH_BITS = 10,
    SPAN_LONG_TICKS = (1 << SPAN_TICK_BITS) - 1,
    SPAN_DEPTHS = 1 << SPAN_DEPTH_BITS,
    SPANS_IN_BLOCK = 1024,
    TIMELINE_USUAL_SIZE = 4 << 20,
};

/*
 * A thread's latest calls, messages or counters' values, or one slow call. Record i is in block
 * i / SPANS_IN_BLOCK % block_count.
 */
struct region_timeline {
    struct region_section section;
    region_u64 clears; /* it counts as empty while this differs from the control's */
    region_u64 serial; /* odd while a slow call is being replaced */
    region_u64 first;  /* since the last clear; it may have been overwritten */
    region_u64 end;
    uint32_t thread;
    uint32_t blocks; /* an array of their offsets */
    uint32_t block_count;
    uint32_t is_cut; /* its earliest calls are missing */
};

enum { TIMELINE_SWITCHES_KEPT = 6 };

/* The stretches in which it was off, the latest first. The last stands for any earlier ones too. */
struct timeline_gaps {
    region_u64 count;
    struct timeline_gap {
        region_u64 from_ticks, to_ticks; /* recorded time, since the last clear */
    } at[TIMELINE_SWITCHES_KEPT / 2 + 1];
};

/* Saved only. A live region has the switches. */
struct region_timeline_gaps {
    struct region_section section;
    struct timeline_gaps gaps;
};

/* Recorded time is the clock's time since the start, less the time with recording off. */
struct region_control {
    region_u64 clears;
    region_u64 changed_ticks;
    region_u64 changed_recorded;
    region_u64 cleared_ticks;
    region_u64 cleared_recorded;
    region_u64 cleared_os_ns;
    region_u64 is_untimed; /* it came from outside, where a supplied clock cannot be read */
};

#define CONTROL_RECORDING 1u

/* What only a running process needs. Words that are written often keep a cache line apart. */
struct region_live {
    uint32_t control_word; /* a ticket that picks the slot in force, above CONTROL_RECORDING */
    uint32_t control_padding[13]; /* zero: writers read the word as 64 bits */
    uint32_t timeline_size;       /* of each thread's ring, in bytes; 0 while it is off */
    uint32_t control_tickets;
    region_u64 tick_ns; /* the tick clock, when the process has its own ticker */
    region_u64 timeline_switch_count;
    region_u64 timeline_switches[TIMELINE_SWITCHES_KEPT]; /* a ring of their recorded times */
    struct region_control controls[REGION_CONTROL_SLOTS];
    struct region_moment moments[REGION_MOMENTS];
    uint32_t no_octaves[REGION_OCTAVES]; /* zeros, for tallies that have no histogram yet */
    /* Versions 1 and 2 end here. */
    uint32_t slow_rules_serial; /* odd while `lapse ctl` changes them */
    char slow_rules[696];       /* as in LAPSE_SLOW, and in addition to that */
};

enum { REGION_NO_OCTAVES = REGION_LIVE_OFFSET + offsetof(struct region_live, no_octaves) };

struct region_text {
    uint32_t length; /* the bytes follow */
};

enum zone_kind {
    ZONE_NAMED,
    ZONE_FUNCTION,
    ZONE_BUILT_IN,
    ZONE_CODE,   /* a function that is known only by its address */
    ZONE_SYMBOL, /* one that has been named from its binary */
    ZONE_BLOCK,  /* generated code */
    ZONE_KINDS
};

struct region_zone {
    uint32_t kind;
    uint32_t name; /* struct region_text */
    uint32_t file; /* struct region_text, or 0 */
    uint32_t line;
};

/* The record of a ZONE_CODE or ZONE_SYMBOL. */
struct region_code_zone {
    struct region_zone zone;
    uint32_t full_name; /* struct region_text, or 0 if it is the same as the name */
    uint32_t module;    /* struct region_text: a path, then perhaps NUL and a build id in hex */
    uint32_t offset;    /* of a byte of its code, from the module's first mapped page */
    uint32_t reserved;
};

/* Of a block's latest compilation, but for their count. */
struct block_facts {
    uint32_t code_size;
    uint32_t compilations;
    uint32_t is_retired;
};

/* The record of a ZONE_BLOCK. */
struct region_block_zone {
    struct region_zone zone;
    region_u64 guest_address;
    struct block_facts facts;
    uint32_t reserved;
};

static inline bool zone_kind_has_code(uint32_t kind)
{
    return kind == ZONE_CODE || kind == ZONE_SYMBOL;
}

/* Saved only: with this bit, `octaves` is a text of numbers, a bucket's distance and its count. */
#define TALLY_PACKED 1u

/* One zone's single calls on one thread. */
struct region_tally {
    region_u64 min_ticks; /* of calls that took any time */
    region_u64 max_ticks;
    region_u64 instant_calls;    /* took no time; left to the reader by a live `tick` clock */
    region_u64 unbucketed_calls; /* finished when the histogram could not grow */
    uint32_t octaves; /* offsets of REGION_OCTAVES rows of 64-bit counts; 0; or see TALLY_PACKED */
    uint32_t zone;
    uint32_t max_reentries;
    int32_t unfinished_calls; /* open when their thread left the record, less those that came with
                                 one */
    /* writer */
    region_u64 name;
    uint32_t reentries;
    uint32_t on_marked_path;
};

/* In a live region. Most zones of a large program run a few times, and need no histogram. */
struct region_live_tally {
    struct region_tally tally;
    region_u64 first_buckets; /* of its first calls, from the low bits; no call has bucket 0 */
};

enum { FIRST_BUCKET_BITS = 10, FIRST_BUCKETS = 64 / FIRST_BUCKET_BITS };

#define STEP_REENTRY 1u  /* the zone was open already */
#define STEP_OVERFLOW 2u /* it stands for every path to the zone that did not fit */
#define STEP_ECHO 4u     /* the writer prints its calls */
#define STEP_INLINED 8u  /* the compiler put the zone's code inside its caller's */
#define STEP_FLAG_VALUES 16u
/* The writer's own; see record/frames/active_steps.h. */
#define STEP_IDLE 16u
#define STEP_UNLISTED 32u

/* The writer's: how much of a step's figures has gone into frames. */
struct framed_figures {
    uint32_t link; /* in a step, the next active one; in a table, the record that it is of */
    uint32_t calls;
    region_u64 ticks;
};

/*
 * Entering one zone from one node of the call tree. A node is named by the step that first led to
 * it. The root is the step with no `from`.
 */
struct region_step {
    region_u64 identity; /* `from` in the high half; in the low half, the writer's key */
    region_u64 self_ticks;
    region_u64 calls;
    region_u64 bytes;
    uint32_t tally;
    uint32_t next; /* an older step of the thread */
    uint8_t flags;
    /* writer */
    uint8_t idle_frames;
    uint16_t path_length;
    uint32_t node;
    struct framed_figures framed;
};

#define OPEN_REENTRY 1u
#define OPEN_BEGUN 2u
#define OPEN_UNSTAMPED 4u /* versions 1 and 2: it began at the thread's last_ticks */
#define OPEN_UNTIMED 8u   /* it was entered before the profile's start, or the last clear */
#define OPEN_ROOT 16u
#define OPEN_ECHO 32u
#define OPEN_FUNCTION 64u    /* a compiler's hook opened it */
#define OPEN_JUMPED_TO 128u  /* by a tail call, so its return ends the function before it too */
#define OPEN_BLOCK 256u      /* which the next block ends, and whose single runs are not kept */
#define OPEN_HAS_JUMPED 512u /* it has made a tail call, and runs no more code of its own */
#define OPEN_HAS_TEXT 1024u  /* these three say what its label holds */
#define OPEN_HAS_VALUE 2048u
#define OPEN_VALUE_IS_SIGNED 4096u
#define OPEN_LABEL (OPEN_HAS_TEXT | OPEN_HAS_VALUE | OPEN_VALUE_IS_SIGNED)
/* The upper bits count begins, inside this zone, that opened nothing and still await their end. */
#define OPEN_SKIPPED_BEGIN 8192u

/* One open zone. A stack is an array of these, from the root upward. */
struct region_open_zone {
    region_u64 start_ticks;
    region_u64 step_and_flags; /* the flags are the high half, so that one store writes both */
    region_u64 address;        /* the writer's */
    /* Versions 1 and 2 end here. */
    uint32_t label; /* it stays with the entry, for each call at this depth */
    uint32_t reserved;
};

enum { REGION_OLD_OPEN_ZONE_SIZE = offsetof(struct region_open_zone, label) };

/* Of a label or a message. */
enum { LABEL_TEXT_MAX = 256 };

struct region_label {
    region_u64 value;
    region_u64 length;
    region_u64 text[LABEL_TEXT_MAX / sizeof(region_u64) + 1]; /* a saved one ends with its text */
};

struct region_warning {
    region_u64 count;
    uint32_t next;
    uint32_t code;
    uint32_t zone; /* or 0 */
    uint32_t file; /* or 0 */
    uint32_t line;
    uint32_t reserved;
};

/* The parts of lapse's own work that a thread times, and leaves out of its steps. */
#define LEAVES_OUT_HOOKS 1u
#define LEAVES_OUT_FRAMES 2u

enum thread_state { THREAD_RUNNING, THREAD_ENDED, THREAD_CHANGING_HANDS, THREAD_SUSPENDED };

/* A thread keeps its own time: recorded time less `base_ticks`. */
struct region_thread {
    region_u64 last_ticks;   /* of its last event */
    region_u64 origin_ticks; /* the self times of its steps add up to last - origin */
    region_u64 base_ticks;
    region_u64 clears;      /* its figures count as zero while this lags the control's */
    uint32_t top;           /* the innermost struct region_open_zone */
    uint32_t pending_count; /* a histogram count that is still one short, or 0 */
    uint32_t first_step;
    uint32_t first_warning;
    uint32_t next;
    uint32_t tid;
    uint32_t state;
    uint32_t thread_count; /* above 1, a pool of threads that ran one after another */
    uint32_t name_in_use;  /* a new name goes into the other slot */
    uint16_t is_fiber;
    uint16_t leaves_out; /* while this is 0, the record may end with its names */
    char names[2][REGION_THREAD_NAME_SIZE];
    region_u64 left_out_ticks;
};

enum { REGION_LEAST_THREAD_SIZE = offsetof(struct region_thread, left_out_ticks) };

#define REGION_AT(type, base, offset) ((struct type *)((char *)(base) + (offset)))
#define REGION_OVERFLOW_NAME "(overflow)"

static inline uint32_t step_from(const struct region_step *step)
{
    return (uint32_t)(step->identity >> 32);
}

#endif
