// The callgrind format, in callgrind_annotate. tests/system reads it back with lapse itself.
import assert from "node:assert/strict";
import process from "node:process";
import test from "node:test";
import {
    EXPORTED,
    FIGURES,
    PROFILES,
    assertSameFigures,
    consume,
    record,
    recordWithCallgrind,
} from "./support.js";

function annotate(file, ...options) {
    // From the build folder, it finds the sources and annotates them too.
    const command = ["callgrind_annotate", "--threshold=100", ...options, file];
    const text = consume(command, { cwd: process.env.BUILD });
    assert.doesNotMatch(text, /WARNING/);
    return text;
}

function column(file, key, ...options) {
    const table = annotate(file, ...options)
        .split(/file:function\n-+\n/)[1]
        .split("\n\n")[0];
    return [...table.matchAll(/^ *([\d,]+) +(?:\([ \d.]+%\) +)?[^:]*:(.*?)(?: \[.*\])?$/gm)]
        .map(([, figure, name]) => ({ name, [key]: figure.replaceAll(",", "") }))
        .filter((row) => row.name !== "(root)");
}

const MORE_PROFILES = {
    "zones that were open at a clear": () => record([EXPORTED, "cleared"]),
    "a callgrind file": () => recordWithCallgrind(["true"]),
};

for (const [title, make] of Object.entries({ ...PROFILES, ...MORE_PROFILES })) {
    test(title, () => {
        const profile = make();
        const file = profile.exported("callgrind");
        const { zones } = profile.report();
        assertSameFigures(column(file, "self"), zones, ["self"]);
        assertSameFigures(column(file, "total", "--inclusive=yes"), zones, ["total"]);
    });
}

test("each measure is an event", () => {
    const profile = record([EXPORTED, "tangle"]);
    const rows = column(profile.exported("callgrind"), "self", "--show=bytes", "--sort=bytes");
    const zones = profile.report("--event=bytes").zones.filter((zone) => zone.self > 0);
    assertSameFigures(
        rows.filter((row) => row.self !== "0"),
        zones,
        ["self"],
    );
});

test("callers have their calls, and costs are at the zone's line", () => {
    const text = annotate(record([FIGURES, "known"]).exported("callgrind"), "--tree=caller");
    assert.match(text, /^10,000,000 .* < \S*:main \(2x\)/m);
    assert.match(text, /^11,000,000 .*LAPSE_ZONE_BYTES\("parse"/m);
});

test("the event is named after the unit", () => {
    const profile = record([FIGURES, "known"], { LAPSE_UNIT: "guest cycles" });
    assert.match(annotate(profile.exported("callgrind")), /Events recorded: +guestcycles bytes\n/);
});
