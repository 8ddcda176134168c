#include "record/settings/settings.h"

#include "clock/clock.h"
#include "region/region.h"
#include "text/duration.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

enum { SETTING_WORD_SIZE = 64 };

/* Each checks the text, and stores it unless `settings` is NULL. */
typedef bool setting_parser(struct settings *settings, const char *text);

static bool parse_clock_setting(struct settings *settings, const char *text)
{
    enum clock_kind ignored;
    bool is_right = clock_find(text, settings ? &settings->clock : &ignored);
    if (settings && is_right)
        settings->clock_is_chosen = true;
    return is_right;
}

/* Stores it unless `size` is NULL. */
static bool parse_size(uint32_t *size, const char *text)
{
    static const char *const suffixes[][3] = {
        {"", "b", "bytes"}, {"k", "kb", "kib"}, {"m", "mb", "mib"}, {"g", "gb", "gib"}};
    uint64_t millionths;
    text = parse_millionths(text, &millionths);
    if (!text)
        return false;
    text += strspn(text, " ");
    for (size_t power = 0; power < COUNT_OF(suffixes); power++) {
        for (size_t form = 0; form < COUNT_OF(suffixes[0]); form++) {
            if (strcasecmp(text, suffixes[power][form]) != 0 ||
                millionths > (UINT64_C(1000000) << 32) >> (10 * power))
                continue;
            uint64_t bytes = (millionths << (10 * power)) / 1000000;
            if (size && bytes >= REGION_MIN_SIZE)
                *size = (uint32_t)smaller_of(bytes, REGION_MAX_SIZE);
            return bytes >= REGION_MIN_SIZE;
        }
    }
    return false;
}

static bool parse_memory_setting(struct settings *settings, const char *text)
{
    return parse_size(settings ? &settings->memory : NULL, text);
}

static bool parse_timeline_setting(struct settings *settings, const char *text)
{
    bool is_on;
    if (!settings_parse_switch(text, &is_on))
        return parse_size(settings ? &settings->timeline_size : NULL, text);
    if (settings)
        settings->timeline_size = is_on ? TIMELINE_USUAL_SIZE : 0;
    return true;
}

static bool parse_slow_setting(struct settings *settings, const char *text)
{
    if (!slow_rules_are_valid(text))
        return false;
    if (settings)
        settings->slow_rules.count = 0;
    return !settings || slow_rules_add(&settings->slow_rules, text);
}

/* A path is made absolute now, because the program may change its folder. */
static bool store_path_setting(char *stored, const char *text)
{
    if (strlen(text) >= OS_PATH_MAX)
        return false;
    if (stored && !os_absolute_path(text, stored))
        memcpy(stored, text, strlen(text) + 1);
    return true;
}

static bool parse_folder_setting(struct settings *settings, const char *text)
{
    return store_path_setting(settings ? settings->folder : NULL, text);
}

static bool trim_setting(const char *text, char word[SETTING_WORD_SIZE])
{
    static const char spaces[] = " \t\r\n";
    text += strspn(text, spaces);
    size_t length = strlen(text);
    while (length > 0 && strchr(spaces, text[length - 1]))
        length--;
    if (length >= SETTING_WORD_SIZE)
        return false;
    memcpy(word, text, length);
    word[length] = '\0';
    return true;
}

bool settings_parse_switch(const char *text, bool *is_on)
{
    static const char *const words[] = {"0", "1", "off", "on", "no", "yes", "false", "true"};
    char word[SETTING_WORD_SIZE];
    for (size_t i = 0; i < COUNT_OF(words) && trim_setting(text, word); i++) {
        if (strcasecmp(word, words[i]) == 0) {
            *is_on = i % 2 == 1;
            return true;
        }
    }
    return false;
}

static bool parse_record_setting(struct settings *settings, const char *text)
{
    bool ignored;
    return settings_parse_switch(text, settings ? &settings->recording : &ignored);
}

static bool parse_report_setting(struct settings *settings, const char *text)
{
    static const char streams[][8] = {"stderr", "stdout"};
    char word[SETTING_WORD_SIZE];
    for (size_t i = 0; settings && i < COUNT_OF(streams); i++) {
        if (trim_setting(text, word) && strcasecmp(word, streams[i]) == 0) {
            memcpy(settings->report, streams[i], sizeof streams[i]);
            return true;
        }
    }
    return store_path_setting(settings ? settings->report : NULL, text);
}

static bool parse_echo_setting(struct settings *settings, const char *text)
{
    bool fits = strlen(text) < sizeof settings->echo;
    if (settings && fits)
        memcpy(settings->echo, text, strlen(text) + 1);
    return fits;
}

static bool parse_echo_weight_setting(struct settings *settings, const char *text)
{
    uint64_t millionths;
    const char *end = parse_millionths(text, &millionths);
    bool is_right = end && *end == '\0' && millionths > 0 && millionths <= 1000000;
    if (settings && is_right)
        settings->echo_weight = (double)millionths / 1e6;
    return is_right;
}

static bool parse_unit_setting(struct settings *settings, const char *text)
{
    bool is_right = text[0] && strlen(text) < sizeof settings->unit;
    for (const char *at = text; *at; at++)
        is_right &= unit_name_allows(*at, at == text);
    /* Reports call time "ns", so it cannot also name a unit that is none. */
    if (settings && is_right)
        snprintf(settings->unit, sizeof settings->unit, "%s", strcmp(text, "ns") == 0 ? "" : text);
    return is_right;
}

static const struct setting {
    const char *variable;
    setting_parser *parse;
    bool keeps_spaces;
    const char *choices;
} setting_table[] = {
    {"LAPSE_CLOCK", parse_clock_setting, false, CLOCK_CHOICES},
    {"LAPSE_DIR", parse_folder_setting, true, "a folder's path of under 4096 bytes"},
    {"LAPSE_REPORT", parse_report_setting, true, "stderr, stdout or a path of under 4096 bytes"},
    {"LAPSE_RECORD", parse_record_setting, false, "0 or 1"},
    {"LAPSE_MEMORY", parse_memory_setting, false, "a size from 64K to 4G, such as 64M"},
    {"LAPSE_TIMELINE", parse_timeline_setting, false,
     "0, 1, or a size for each thread such as 16M"},
    {"LAPSE_SLOW", parse_slow_setting, true,
     "up to 32 of NAME=DURATION with commas between, such as frame=20ms"},
    {"LAPSE_ECHO", parse_echo_setting, true, "a pattern of under 1024 bytes, such as 'load*'"},
    {"LAPSE_ECHO_SMOOTH", parse_echo_weight_setting, false,
     "a factor above 0 and up to 1, such as 0.1"},
    {"LAPSE_UNIT", parse_unit_setting, false,
     "up to 31 letters, digits, spaces, _, - or ., such as 'guest cycles'"},
};

static bool apply_setting(struct settings *settings, const struct setting *setting,
                          const char *text)
{
    char word[SETTING_WORD_SIZE];
    bool right = setting->keeps_spaces ? text[0] && setting->parse(settings, text)
                                       : trim_setting(text, word) && setting->parse(settings, word);
    if (!right)
        os_message("%s cannot be '%.80s', so it is ignored; use %s", setting->variable, text,
                   setting->choices);
    return right;
}

void settings_init(struct settings *settings)
{
    settings->clock = CLOCK_KIND_COUNTER;
    settings->recording = true;
    settings->memory = DEFAULT_MEMORY;
    settings_read_environment(settings);
}

void settings_read_environment(struct settings *settings)
{
    for (size_t i = 0; i < COUNT_OF(setting_table); i++) {
        const char *text = os_environment(setting_table[i].variable);
        if (!text || !text[0])
            continue;
        uint64_t hash = hash_bytes(0, text, strlen(text));
        if (hash != settings->seen_values[i] && apply_setting(settings, &setting_table[i], text))
            settings->set_by_environment |= 1u << i;
        settings->seen_values[i] = hash;
    }
}

bool settings_configure(struct settings *settings, const char *variable, const char *value)
{
    char known[256] = "";
    for (size_t i = 0; i < COUNT_OF(setting_table); i++) {
        if (strcasecmp(variable, setting_table[i].variable) == 0) {
            bool overruled = (settings->set_by_environment >> i & 1) != 0;
            return apply_setting(overruled ? NULL : settings, &setting_table[i], value);
        }
        size_t used = strlen(known);
        snprintf(known + used, sizeof known - used, "%s%s", i ? ", " : "",
                 setting_table[i].variable);
    }
    os_message("there is no setting '%.80s'; use one of %s", variable, known);
    return false;
}
