// The chrome format, in the importer of Chrome's performance panel.
import assert from "node:assert/strict";
import fs from "node:fs";
import test from "node:test";
import * as Trace from "@paulirish/trace_engine";
import { analyzeTrace } from "@paulirish/trace_engine/analyze-trace.mjs";
import {
    EXPORTED,
    FIGURES,
    PROFILES,
    addUp,
    assertSameFigures,
    program,
    record,
} from "./support.js";

const toNs = (us) => Math.round(us * 1000);

function asTree({ entry, children }) {
    return { name: entry.name, total: toNs(entry.dur), entry, children: children.map(asTree) };
}

const flatten = (nodes) => nodes.flatMap((node) => [node, ...flatten(node.children)]);

async function load(profile) {
    const file = profile.exported("chrome");
    const { data } = (await analyzeTrace(file)).parsedTrace;
    const events = JSON.parse(fs.readFileSync(file, "utf8")).traceEvents;
    const threads = [...data.Renderer.processes].flatMap(([pid, { threads }]) =>
        [...threads].map(([tid, { name, tree }]) => {
            return { pid, tid, name, roots: [...tree.roots].map(asTree) };
        }),
    );
    const roots = threads.flatMap((thread) => thread.roots);
    assert.ok(data.Meta.traceIsGeneric);
    // The importer silently drops an event that does not nest.
    assert.equal(flatten(roots).length, events.filter((event) => event.ph === "X").length);
    return { threads, events, zones: roots.filter((root) => root.entry.cat === "zone") };
}

for (const [title, make] of Object.entries(PROFILES)) {
    test(title, async () => {
        const profile = make();
        const { zones } = await load(profile);
        assertSameFigures(addUp(zones), profile.report().zones, ["calls", "self", "total"]);
    });
}

test("threads have their names and ids", async () => {
    const profile = record([EXPORTED, "tangle"]);
    const { threads } = await load(profile);
    const [first, second] = profile.report().threads;
    assert.deepEqual(threads.map((thread) => thread.name).sort(), [
        'fiber "task"',
        "first",
        "second;thread",
    ]);
    for (const { pid, tid, name } of [first, second]) {
        assert.ok(
            threads.some((shown) => shown.pid === pid && shown.tid === tid && shown.name === name),
        );
    }
});

test("a real clock's calls all nest", async () => {
    const profile = record([program("frames_static"), "echoes"]);
    assertSameFigures(addUp((await load(profile)).zones), profile.report().zones, ["calls"]);
});

test("frames and counters line up with the calls", async () => {
    const profile = record([program("frames_static"), "known"]);
    const { threads, events, zones } = await load(profile);
    const frames = threads.find((thread) => thread.name === "(frames)").roots;
    assert.equal(frames.length, profile.report().frames.count);
    for (const { entry, total } of frames) {
        const report = profile.report("--frame", entry.args["frames ago"]);
        const isInside = ({ ts }) => ts >= entry.ts && ts < entry.ts + entry.dur;
        const calls = zones.filter((zone) => isInside(zone.entry));
        // The importer has no model of counters.
        // The program sets its own as each frame ends.
        const counters = events.filter(
            ({ ph, ts }) => ph === "C" && toNs(ts) === toNs(entry.ts + entry.dur),
        );
        assert.equal(total, report.elapsed);
        assertSameFigures(addUp(calls), report.zones, ["calls", "self", "total"]);
        assert.deepEqual(
            counters.map(({ name, args }) => [name, args.value]),
            report.counters.map(({ name, last }) => [name, last]),
        );
    }
});

test("a counter has each of its values that is a number", async () => {
    const { events } = await load(record([EXPORTED, "replaced", FIGURES, "known"]));
    assert.deepEqual(
        events.filter((event) => event.ph === "C").map(({ name, args }) => [name, args.value]),
        [
            ["ratio", 0.5],
            ["ratio", 0.25],
        ],
    );
});

test("a timeline that begins inside open zones and ends in a crash", async () => {
    const variables = { status: 137, LAPSE_TIMELINE: "64K", LAPSE_SLOW: "request=1ms" };
    const profile = record([EXPORTED, "hitch", "5000"], variables);
    const { threads } = await load(profile);
    const report = profile.report();
    const [latest, slow] = threads.sort((a, b) => a.tid - b.tid);
    const calls = flatten(latest.roots);
    const edges = calls.flatMap(({ name, children }) => children.map((c) => `${name} ${c.name}`));
    assert.match(latest.name, /earliest calls missing/);
    assert.deepEqual(
        latest.roots.map(({ name, total }) => [name, total]),
        [["serve", report.zones.find((zone) => zone.name === "serve").total]],
    );
    assert.deepEqual(
        new Set([...edges, "(root) serve"]),
        new Set(report.edges.map(({ caller, callee }) => `${caller} ${callee}`)),
    );
    assert.deepEqual(
        calls.filter((call) => call.entry.args.open).map((call) => call.name),
        report.threads[0].open,
    );
    assert.match(slow.name, /slow call of request/);
    assert.deepEqual(
        slow.roots.map(({ total, children }) => [total, children.length]),
        [[report.slow_calls[0].duration, 200]],
    );
});

test("a timeline that was cleared inside zones", async () => {
    const profile = record([EXPORTED, "cleared"]);
    assertSameFigures(addUp((await load(profile)).zones), profile.report().zones, [
        "self",
        "total",
    ]);
});

test("zones may have the names of Chrome's own events", async () => {
    const profile = record([FIGURES, "names", ...Object.values(Trace.Types.Events.Name)]);
    assertSameFigures(addUp((await load(profile)).zones), profile.report().zones, ["total"]);
});
