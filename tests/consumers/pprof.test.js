// The pprof format, in `go tool pprof`.
import assert from "node:assert/strict";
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

function top(file, ...options) {
    const text = consume(["go", "tool", "pprof", "-top", "-nodefraction=0", ...options, file]);
    const lines = text.matchAll(/^ *(\d+)\S* +\S+% +\S+% +(\d+)\S* +\S+% {2}(.*)$/gm);
    return { text, rows: [...lines].map(([, self, total, name]) => ({ name, self, total })) };
}

for (const [title, make] of Object.entries(PROFILES)) {
    test(title, () => {
        const profile = make();
        const { rows } = top(profile.exported("pprof"), "-unit=ns");
        assertSameFigures(rows, profile.report().zones, ["self", "total"]);
    });
}

test("calls and bytes are there too", () => {
    const profile = record([EXPORTED, "tangle"]);
    for (const [measure, unit] of Object.entries({ calls: "minimum", bytes: "B" })) {
        const { rows } = top(
            profile.exported("pprof"),
            `-sample_index=${measure}`,
            `-unit=${unit}`,
        );
        const zones = profile.report().zones.filter((zone) => zone[measure] > 0);
        assertSameFigures(
            rows,
            zones.map((zone) => ({ ...zone, self: zone[measure] })),
            ["self"],
        );
    }
});

test("the measure of --event is the default", () => {
    const profile = record([EXPORTED, "tangle"]);
    const { text, rows } = top(profile.exported("pprof", "--event=calls"));
    assert.match(text, /^Type: calls$/m);
    assertSameFigures(rows, profile.report("--event=calls").zones, ["self", "total"]);
});

test("--threads tags each sample", () => {
    const profile = record([FIGURES, "known"]);
    const { rows } = top(
        profile.exported("pprof", "--threads"),
        "-unit=ns",
        "-tagfocus=thread=helper",
    );
    const helper = profile.report("--threads").threads.find((thread) => thread.name === "helper");
    assertSameFigures(rows, helper.zones, ["self", "total"]);
});

test("another unit is not shown as time", () => {
    const { text } = top(
        record([FIGURES, "known"], { LAPSE_UNIT: "guest cycles" }).exported("pprof"),
    );
    assert.match(text, /^Type: guest cycles$/m);
    assert.match(text, /^ *12000000 .* main$/m);
    assert.doesNotMatch(text, /Duration/);
});

test("a callgrind file's self costs are exact, and its paths are called an estimate", () => {
    const profile = recordWithCallgrind(["true"]);
    const { text, rows } = top(profile.exported("pprof"));
    assert.match(text, /^Type: Ir$/m);
    assert.match(text, /paths are an estimate/);
    assertSameFigures(rows, profile.report().zones, ["self"]);
});
