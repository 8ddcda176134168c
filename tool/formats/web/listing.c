/* One zone's lines and instructions for the page: the rows of `lapse annotate`. */
#include "formats/listing_rows.h"
#include "formats/web/documents.h"

static void write_row(const struct listing_row *row, void *json)
{
    static const char *const kinds[] = {
        [ROW_HEADING] = "heading", [ROW_LINE] = "line", [ROW_INSTRUCTION] = "instruction"};
    json_open_object(json, NULL);
    json_string(json, "kind", kinds[row->kind]);
    json_boolean(json, "isHot", row->is_hot);
    json_string(json, "self", row->self.text);
    json_string(json, "share", row->share.text);
    json_string(json, "called", row->called.text);
    json_string(json, "where", row->where);
    json_string(json, "text", row->text);
    json_string(json, "inlined", row->inlined);
    json_close_object(json);
}

static bool list(struct listing *listing, const struct web_subject *subject, uint64_t id,
                 struct error *error)
{
    if (!subject->may_read_code) {
        fail(error, "lapse serve shows no code while it listens beyond loopback.");
        return advise(error, "Leave out --listen, and forward the port with ssh.");
    }
    if (id == 0 || id > subject->profile->zones.count)
        return fail(error, "this profile has no code for it.");
    return listing_of_zone(listing, &subject->shown, (uint32_t)id - 1, error);
}

void web_write_listing(struct json *json, const struct web_subject *subject, struct web_query query)
{
    struct listing listing = {.options = {.first_thread = query.first_thread,
                                          .thread_count = query.thread_count,
                                          .is_for_others = true}};
    struct listing_rows rows = {&listing, .shows_time = !profile_unit(&subject->shown)[0],
                                .visit = write_row, .context = json};
    struct error error = {0};
    if (!list(&listing, subject, query.item, &error)) {
        listing_free(&listing);
        listing = (struct listing){.notes = {error}, .note_count = 1};
    }
    listing_rows_rank(&rows);
    json_open_array(json, "notes");
    for (uint32_t i = 0; i < listing.note_count; i++) {
        char note[sizeof error + 1];
        snprintf(note, sizeof note, "%s %s", listing.notes[i].cause, listing.notes[i].advice);
        json_string(json, NULL, note);
    }
    json_close_array(json);
    json_open_array(json, "source");
    listing_rows_source(&rows);
    json_close_array(json);
    json_open_array(json, "instructions");
    json->failed |= listing.parts.count > 0 && !listing_rows_code(&rows);
    json_close_array(json);
    listing_free(&listing);
}
