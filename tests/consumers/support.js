// Records profiles, exports them, and compares what a consumer shows with `lapse report`.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import process from "node:process";

const LAPSE = path.join(process.env.BUILD, "bin/lapse");
const folder = fs.mkdtempSync(path.join(os.tmpdir(), "lapse-"));
process.on("exit", () => fs.rmSync(folder, { recursive: true }));

export const program = (name) => path.join(process.env.BUILD, "tests", name);
export const FIGURES = program("figures_static");
export const EXPORTED = program("exported");

export function call(command, { status = 0, cwd = folder, ...variables } = {}) {
    const env = { ...process.env, ...variables };
    const options = { cwd, env, encoding: "utf8", maxBuffer: Infinity };
    const done = spawnSync(command[0], command.slice(1), options);
    assert.ifError(done.error);
    assert.equal(done.status, status, done.stderr);
    return done;
}

/** The output of a consumer, which must not complain. */
export function consume(command, options) {
    const done = call(command, options);
    assert.equal(done.stderr, "");
    return done.stdout;
}

let files = 0;
const newFile = (ending) => path.join(folder, `${files++}.${ending}`);

function open(source) {
    const report = (...options) =>
        JSON.parse(call([LAPSE, "report", source, "--format", "json", ...options]).stdout);
    function exported(format, ...options) {
        const file = newFile(format);
        call([LAPSE, "export", source, "--format", format, "-o", file, ...options]);
        return file;
    }
    return { report, exported };
}

export function record(command, options) {
    const source = newFile("lapse");
    call([LAPSE, "run", "-o", source, "--", ...command], { LAPSE_TIMELINE: "1", ...options });
    return open(source);
}

export function recordWithCallgrind(command) {
    const source = newFile("out");
    call(["valgrind", "--tool=callgrind", `--callgrind-out-file=${source}`, ...command]);
    return open(source);
}

const HOSTILE_NAMES = [
    ...["a;b", "a;", "a", "two\nlines", "two\\nlines", "request 12", "request", "12", " a ", ""],
    ...['"quoted", \\\'too', "</script><b>", "\x1b[2J", "=1+1", "描画", "(root)", "(1) a", "#"],
    ...["\uffff", "\ufffe", "\ufeffa", "\u202ea", "\u200f", "描画\u30001", "a_[k]", "&#1;", "a\\"],
    ...["__proto__", "???", "a:b", "(2)", "fn=a", "-", "%s", "\u0085"],
    ...["a'2", "a::b(int)", "a::b(char)", "_Z1fv", `long${"<T>".repeat(7000)}`],
];

// Only a shell can add an argument that is not UTF-8.
const WITH_BAD_BYTES = ["sh", "-c", `exec "$@" "$(printf '\\377\\376')"`, "sh"];

/** Profiles that every format must hold. */
export const PROFILES = {
    "known figures": (variables) => record([FIGURES, "known"], variables),
    "recursion, threads and zones of one name": (variables) =>
        record([EXPORTED, "tangle"], variables),
    "hostile names": (variables) =>
        record([...WITH_BAD_BYTES, FIGURES, "names", ...HOSTILE_NAMES], variables),
    "a crash": (variables) => record([EXPORTED, "hitch", "10"], { status: 137, ...variables }),
    "two processes with one pid": (variables) =>
        record([EXPORTED, "replaced", FIGURES, "known"], variables),
};

/** Each zone has one row with its figures. Only plain names must also be spelt the same. */
export function assertSameFigures(rows, zones, keys) {
    const figures = (row) => keys.map((key) => row[key]).join(" ");
    assert.ok(zones.length > 0);
    assert.deepEqual(rows.map(figures).sort(), zones.map(figures).sort());
    for (const zone of zones) {
        const isPlain = /^[a-z]+$/.test(zone.name);
        if (isPlain && zones.filter((other) => other.name === zone.name).length === 1) {
            const row = rows.find((row) => row.name === zone.name);
            assert.equal(row && figures(row), figures(zone), zone.name);
        }
    }
}

/** Adds up a forest of {name, total, children} by name, with recursion counted once. */
export function addUp(roots) {
    const rows = new Map();
    function visit(node, outer) {
        const row = rows.get(node.name) ?? { name: node.name, calls: 0, self: 0, total: 0 };
        rows.set(node.name, row);
        row.calls++;
        row.self += node.children.reduce((left, child) => left - child.total, node.total);
        row.total += outer.includes(node.name) ? 0 : node.total;
        node.children.forEach((child) => visit(child, [...outer, node.name]));
    }
    roots.forEach((root) => visit(root, []));
    return [...rows.values()];
}
