#include "record/settings/slow_rules.h"

#include "text/duration.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A name may hold commas and equals signs, so a rule ends at the first duration. */
static const char *find_duration(const char *text, const char **end, uint64_t *ns)
{
    for (const char *equals = strchr(text, '='); equals; equals = strchr(equals + 1, '=')) {
        char duration[32];
        size_t length = strcspn(equals + 1, ",");
        snprintf(duration, sizeof duration, "%.*s", (int)smaller_of(length, sizeof duration - 1),
                 equals + 1);
        *end = equals + 1 + length;
        if (parse_duration(duration, 0, ns))
            return equals;
    }
    return NULL;
}

static const char *parse_code_range(const char *text, struct slow_rule *rule)
{
    char *end = NULL;
    rule->offset = *text == '@' ? (uint32_t)strtoul(text + 1, &end, 16) : 0;
    uint32_t size = end && *end == '+' ? (uint32_t)strtoul(end + 1, &end, 16) : 0;
    rule->size = size > 0 && *end == ':' ? size : 0;
    return rule->size > 0 ? end + 1 : text;
}

/* Returns where the next rule begins, or NULL if this one is wrong. */
static const char *parse_rule(const char *text, struct slow_rule *rule)
{
    const char *name = parse_code_range(text, rule);
    const char *name_end = find_duration(name, &text, &rule->ns);
    while (name_end && name_end > name && name_end[-1] == ' ')
        name_end--;
    if (!name_end || name_end == name || (size_t)(name_end - name) >= sizeof rule->name)
        return NULL;
    snprintf(rule->name, sizeof rule->name, "%.*s", (int)(name_end - name), name);
    return text + strspn(text, ", ");
}

bool slow_rules_are_valid(const char *text)
{
    struct slow_rule rule;
    text += strspn(text, ", ");
    for (int count = 0; count < SLOW_RULES_MAX && (text = parse_rule(text, &rule)); count++)
        if (*text == '\0')
            return true;
    return false;
}

bool slow_rules_add(struct slow_rules *rules, const char *text)
{
    for (text += strspn(text, ", "); *text != '\0';) {
        struct slow_rule rule;
        uint32_t at = 0;
        if (!(text = parse_rule(text, &rule)))
            return false;
        while (at < rules->count &&
               (rules->at[at].offset != rule.offset || strcmp(rules->at[at].name, rule.name) != 0))
            at++;
        if (at == SLOW_RULES_MAX)
            return false;
        rules->at[at] = rule;
        rules->count += at == rules->count;
    }
    return true;
}
