#include "symbols/listing.h"

#include <stdlib.h>
#include <string.h>

/* One piece can have several symbols, as a constructor has. */
bool listing_add_piece(struct listing *listing, const struct code_piece *piece, struct error *error)
{
    for (uint32_t i = 0; i < listing->parts.count; i++)
        if (listing->parts.at[i].piece.loaded == piece->loaded)
            return true;
    struct disassembly *part = ARRAY_ADD(listing->parts);
    if (!part)
        return fail_for_memory(error);
    part->piece = *piece;
    return disassembly_read(part, &listing->code, error);
}

bool listing_add_function(struct listing *listing, uint32_t function, struct error *error)
{
    const struct code *code = &listing->code;
    for (uint32_t i = function; i < code->pieces.count && code->pieces.at[i].function == function;
         i++)
        if (!listing_add_piece(listing, &code->pieces.at[i], error))
            return false;
    return true;
}

void listing_find_places(struct listing *listing, const struct declaration *alone)
{
    bool has_places = false;
    for (uint32_t i = 0; i < listing->parts.count; i++)
        has_places |= places_find(&listing->parts.at[i], &listing->code,
                                  listing->options.wants_system_lines, alone, &listing->files);
    listing->definition =
        place_of_piece(&listing->code, &listing->parts.at[0].piece, &listing->files);
    if (has_places)
        return;
    struct error *note = listing_new_note(listing);
    *note = listing->code.table.binary->loss;
    if (note->cause[0])
        return;
    fail(note, "there are no source lines, because %s has no debug info for it.",
         listing_binary(listing));
    if (!listing->is_of_vdso)
        advise(note, "Build it with -g, or install its debug package.");
}

static void read_file_of(struct listing *listing, struct place place)
{
    if (place.line == 0 || listing->files.at[place.file].was_read)
        return;
    struct source_file *file = &listing->files.at[place.file];
    const char *folder = listing->options.source_folder ? listing->options.source_folder
                         : listing->code.root[0]        ? listing->code.root
                                                        : NULL;
    source_file_read(file, folder, listing->options.is_for_others);
    for (uint32_t i = 0; file->fault && i < listing->parts.count; i++) {
        struct place unit = listing->parts.at[i].unit;
        if (unit.line == 0)
            continue;
        source_file_read(&listing->files.at[unit.file], folder, listing->options.is_for_others);
        source_file_take_from(file, &listing->files.at[unit.file]);
    }
}

void listing_read_sources(struct listing *listing)
{
    for (uint32_t i = 0; i < listing->parts.count; i++)
        for (uint32_t at = 0; at < listing->parts.at[i].instructions.count; at++)
            read_file_of(listing, listing->parts.at[i].instructions.at[at].place);
    for (uint32_t i = 0; i < listing->lines.count; i++)
        read_file_of(listing, listing->lines.at[i].place);
    const time_t built = listing->code.path ? listing->code.modified : listing->options.recorded;
    const struct source_file *missing = NULL;
    const struct source_file *newer = NULL;
    for (uint32_t i = listing->files.count; i-- > 0;) {
        const struct source_file *file = &listing->files.at[i];
        missing = file->fault ? file : missing;
        newer = built && file->modified > built ? file : newer;
    }
    if (missing && missing->fault == FAULT_NOT_SOURCE_CODE) {
        fail(listing_new_note(listing),
             "%s is not named as source code is, so only `lapse annotate` shows its text.",
             missing->path);
    } else if (missing) {
        struct error *note = listing_new_note(listing);
        fail(note, "cannot read the source file %s: %s.", missing->path, strerror(missing->fault));
        advise(note, "If the source is elsewhere, give `lapse annotate` --source-dir FOLDER.");
    }
    if (newer)
        fail(listing_new_note(listing), "%s is newer than the code, so its lines may not match.",
             newer->path);
}

bool listing_of_function(struct listing *listing, uint32_t function, struct error *error)
{
    listing->full_name = listing->code.pieces.at[function].full_name;
    if (!listing_add_function(listing, function, error))
        return false;
    listing_find_places(listing, NULL);
    listing_read_sources(listing);
    return true;
}

void listing_free(struct listing *listing)
{
    for (uint32_t i = 0; i < listing->parts.count; i++)
        disassembly_free(&listing->parts.at[i]);
    free(listing->parts.at);
    free(listing->lines.at);
    source_files_free(&listing->files);
    code_close(&listing->code);
}
