// The speedscope format, in speedscope's sandwich view in Chromium.
import assert from "node:assert/strict";
import { createRequire } from "node:module";
import process from "node:process";
import test, { after, before } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { EXPORTED, FIGURES, PROFILES, assertSameFigures, call, record } from "./support.js";

const PAGE = createRequire(import.meta.url).resolve("speedscope/dist/release/index.html");
// Speedscope shows exact figures only when they have no unit.
const CYCLES = { LAPSE_UNIT: "guest cycles" };
let browser, page;

before(async () => {
    const executablePath =
        process.env.CHROMIUM ?? call(["sh", "-c", "command -v chromium"]).stdout.trim();
    const args = ["--disable-quic", "--enable-unsafe-swiftshader"];
    browser = await chromium.launch({ executablePath, args });
    page = await browser.newPage({ viewport: { width: 800, height: 1000 }, offline: true });
    await page.goto(pathToFileURL(PAGE).href);
});
after(() => browser?.close());

async function open(file) {
    const chooser = page.waitForEvent("filechooser");
    await page.evaluate(() => (globalThis.document.title = "loading"));
    await page.getByText("Import").first().click();
    await (await chooser).setFiles(file);
    await page.waitForFunction(() => globalThis.document.title.includes("clock:"));
    await page.getByText("Sandwich").click();
}

async function readTable() {
    const rows = page.locator("tr:has(td):visible");
    await rows.first().waitFor();
    const cells = await rows.evaluateAll((all) =>
        all.map((row) => [...row.cells].map((cell) => cell.textContent)),
    );
    const figure = (cell) => cell.split(" (")[0].replaceAll(",", "");
    return cells.map(([total, self, name]) => ({ name, self: figure(self), total: figure(total) }));
}

async function readProfile(title) {
    await page.getByText(title).filter({ visible: true }).first().waitFor();
    const rows = await readTable();
    await page.keyboard.press("n");
    return rows;
}

for (const [title, make] of Object.entries(PROFILES)) {
    test(title, async () => {
        const profile = make(CYCLES);
        await open(profile.exported("speedscope"));
        const rows = await readProfile("in guest cycles");
        assertSameFigures(rows, profile.report().zones, ["self", "total"]);
    });
}

test("time is shown as time", async () => {
    const profile = record([FIGURES, "known"]);
    const inMs = (ns) => `${(ns / 1e6).toFixed(2)}ms`;
    const zones = profile.report().zones;
    await open(profile.exported("speedscope"));
    assertSameFigures(
        await readTable(),
        zones.map(({ name, self, total }) => ({ name, self: inMs(self), total: inMs(total) })),
        ["self", "total"],
    );
});

for (const option of ["--threads", "--timeline"]) {
    test(`${option} gives each thread's figures`, async () => {
        const profile = record([EXPORTED, "tangle"], CYCLES);
        const { threads } = profile.report("--threads");
        assert.equal(threads.length, 3);
        await open(profile.exported("speedscope", option));
        for (const { name, zones } of threads) {
            assertSameFigures(await readProfile(`"${name}"`), zones, ["self", "total"]);
        }
    });
}
