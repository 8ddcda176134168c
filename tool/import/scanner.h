/* Takes lines, words and numbers from the front of a text that need not end in NUL. */
#ifndef LAPSE_IMPORT_SCANNER_H
#define LAPSE_IMPORT_SCANNER_H

#include "text/safe_text.h"

#include <string.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define NO_BREAK_SPACE "\xc2\xa0"

struct scanner {
    const char *at;
    const char *end;
};

static inline bool is_blank(char letter)
{
    return letter == ' ' || letter == '\t' || letter == '\r';
}

static inline bool is_digit(char letter)
{
    return letter >= '0' && letter <= '9';
}

static inline bool scan_is_done(const struct scanner *scanner)
{
    return scanner->at == scanner->end;
}

static inline struct text scan_rest(const struct scanner *scanner)
{
    return (struct text){scanner->at, (size_t)(scanner->end - scanner->at)};
}

static inline void scan_blanks(struct scanner *scanner)
{
    while (!scan_is_done(scanner) && is_blank(*scanner->at))
        scanner->at++;
}

static inline struct scanner without_outer_blanks(struct scanner text)
{
    while (!scan_is_done(&text) && is_blank(text.end[-1]))
        text.end--;
    scan_blanks(&text);
    return text;
}

/* Returns it without the blanks at either end. */
static inline struct scanner scan_line(struct scanner *scanner)
{
    const char *line_break = memchr(scanner->at, '\n', scan_rest(scanner).length);
    struct scanner line = {scanner->at, line_break ? line_break : scanner->end};
    scanner->at = line_break ? line_break + 1 : scanner->end;
    return without_outer_blanks(line);
}

static inline bool scan_literal(struct scanner *scanner, const char *literal)
{
    const char *at = scanner->at;
    for (; *literal; literal++, at++)
        if (at == scanner->end || *at != *literal)
            return false;
    scanner->at = at;
    return true;
}

static inline struct text scan_word(struct scanner *scanner)
{
    struct text word = {scanner->at, 0};
    for (; !scan_is_done(scanner) && !is_blank(*scanner->at); scanner->at++)
        word.length++;
    scan_blanks(scanner);
    return word;
}

static inline unsigned value_of_digit(char letter, unsigned base)
{
    unsigned from_a = (unsigned)(letter | 0x20) - 'a';
    return base == 10 || is_digit(letter) ? (unsigned)(letter - '0')
           : from_a < 6                   ? from_a + 10
                                          : 16;
}

static ALWAYS_INLINE bool scan_digits_in(struct scanner *scanner, unsigned base, uint64_t *number)
{
    const char *at = scanner->at;
    uint64_t value = 0;
    for (unsigned digit; at != scanner->end && (digit = value_of_digit(*at, base)) < base; at++)
        if (__builtin_mul_overflow(value, base, &value) ||
            __builtin_add_overflow(value, digit, &value))
            return false;
    bool has_digits = at != scanner->at;
    scanner->at = at;
    *number = value;
    return has_digits;
}

/* Decimal or 0x hexadecimal. Fails if there is none, or if it does not fit. */
static inline bool scan_digits(struct scanner *scanner, uint64_t *number)
{
    /* A constant base makes each loop much shorter. */
    return scan_literal(scanner, "0x") ? scan_digits_in(scanner, 16, number)
                                       : scan_digits_in(scanner, 10, number);
}

/* Fails unless a word ends here. */
static inline bool scan_gap(struct scanner *scanner)
{
    bool is_gap = scan_is_done(scanner) || is_blank(*scanner->at);
    scan_blanks(scanner);
    return is_gap;
}

static inline bool scan_number(struct scanner *scanner, uint64_t *number)
{
    return scan_digits(scanner, number) && scan_gap(scanner);
}

static inline bool text_equals(struct text text, const char *string)
{
    return strnlen(string, text.length + 1) == text.length &&
           memcmp(text.bytes, string, text.length) == 0;
}

#endif
