// A trace of a whole run. Each request takes 100 ns, but for one slow one of 30 ms.
import { type Page, expect } from "@playwright/test";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import {
    LAPSE,
    TRACED,
    button,
    cell,
    filter,
    finds,
    flameRow,
    names,
    notice,
    openLink,
    pixelAt,
    pointAt,
    selected,
    test,
    timelineRow,
    watchChartWords,
    wordsOf,
} from "./support";

/** Too many calls for the page to be given whole. The slow one lasts from 10 ms to 40. */
const LARGE = [TRACED, "server", "350000", "100000"];
/** The rows below a thread's messages. */
const callRow = (depth: number) => timelineRow(depth + 1);
const AXIS = 10;

const WORKS_AND_SLEEPS = `#include <time.h>
#include <unistd.h>
volatile unsigned sink;
__attribute__((noinline)) void work(void)
{
    while (clock() < CLOCKS_PER_SEC / 10)
        for (int i = 0; i < 100000; i++) sink++;
}
static inline void doze(void) { usleep(700000); sink++; }
__attribute__((noinline)) void rest(void) { doze(); }
int main(void) { work(); rest(); }
`;

async function sweep(page: Page, from: number, to: number) {
    await pointAt(page, from, AXIS);
    await page.mouse.down();
    await pointAt(page, to, AXIS);
    await page.mouse.up();
}

test("a large trace is zoomed down to single calls, and searched @main", async ({
    page,
    bench,
}) => {
    const words = await watchChartWords(page);
    const server = await bench.serve(bench.trace("run.lapse", ...LARGE));
    await button(page, "Timeline").click();
    await expect.poll(words).toContain("request · GET /item/100000 · 100000");
    await wordsOf(await pointAt(page, 0.05, callRow(1))).toMatch(
        /^6\d\d calls, too close to draw the longest in request/,
    );
    await openLink(page, { pane: "timeline", range: "500000~500200" });
    await expect.poll(words).toContain("request · GET /item/5001 · 5001");
    expect(await words()).toContain("batch 5");

    await page.getByRole("searchbox").fill("item/349999");
    await page.getByRole("searchbox").press("Enter");
    await expect.poll(words).toContain("request · GET /item/349999 · 349999");
    await page.getByRole("searchbox").fill("BATCH 34");
    await expect(finds(page, "Labels and messages")).toHaveCount(11);
    await finds(page, "Labels and messages").first().click();
    await expect.poll(words).toContain("batch 34");

    server.kill();
    await once(server, "exit");
    await page.evaluate(() => (location.hash = "pane=timeline&range=900000~900200"));
    await expect(page.getByRole("alert")).toContainText("Short calls stay merged here.");
});

test("a zone's calls are stepped through, and a stretch has its own figures", async ({
    page,
    bench,
}) => {
    const words = await watchChartWords(page);
    await bench.serve(bench.trace("run.lapse", ...LARGE));
    await button(page, "Timeline").click();
    await expect.poll(words).toContain("serve");
    await names(page).getByText("request").dblclick();
    await expect(page.getByLabel("Slowest calls")).toContainText("1 of the first 200");
    await wordsOf(await pointAt(page, 0.5, callRow(2))).toMatch(/^query took 30.0 ms/);
    await page.getByLabel("Slowest calls").getByRole("button", { name: "Next" }).click();
    await wordsOf(await pointAt(page, 0.5, callRow(2))).toMatch(/^query took 70 ns/);

    await openLink(page, { pane: "timeline", range: "1000000~2000000" });
    await sweep(page, 0.25, 0.75);
    await expect(page.locator("aside h2")).toHaveText(/^The stretch of (499|500|501) µs$/);
    await button(page, "Select this stretch").click();
    await expect(cell(page, "request", "calls")).toHaveText("10,000");
    await button(page, "Show its flame graph").click();
    await wordsOf(await pointAt(page, 0.3, flameRow(3))).toMatch(/^query total 700 µs/);
    await filter(page, "Measure").selectOption("calls");
    await wordsOf(await pointAt(page, 0.3, flameRow(2))).toMatch(/^request total 30,000/);
    for (let i = 0; i < 4; i++) await page.evaluate(() => history.back());
    await expect(cell(page, "request", "calls")).toHaveText("350,000");
    expect(await selected(page, "range")).toBe("1000000~2000000");
});

test("what a trace lost is a gap, and a stretch over it says so", async ({ page, bench }) => {
    const command = ["run", "--trace", "-o", "run.lapse", "--", TRACED, "obeys"];
    const host = bench.start(LAPSE, command, { LAPSE_TIMELINE: "64K" });
    await once(host.stdout, "data");
    host.kill("SIGSTOP");
    host.stdin.write("9000\n");
    await once(host.stdout, "data");
    host.kill("SIGCONT");
    host.stdin.end();
    const [report] = await Promise.all([text(host.stderr), once(host, "exit")]);
    const lost = /lost ([\d,]+) calls/.exec(report)?.[1];

    const words = await watchChartWords(page);
    await bench.serve("run.lapse");
    await button(page, "Timeline").click();
    await expect.poll(words).toContainEqual(expect.stringContaining(`${lost} calls were lost`));
    const [red, green] = await pixelAt(page, 0.5, callRow(1));
    expect(red - green).toBeGreaterThan(20);
    await sweep(page, 0.2, 0.6);
    await expect(notice(page, "The trace lost calls in this stretch")).toBeVisible();
});

test("a trace has its frames and counters from the start", async ({ page, bench }) => {
    await bench.serve(bench.trace("run.lapse", TRACED, "game", "600"));
    await openLink(page, { pane: "timeline", range: "0~226" });
    await wordsOf(await pointAt(page, 0.2, timelineRow(0))).toBe("Frame took 112 ns began at 0");
    await wordsOf(await pointAt(page, 0.2, timelineRow(1) + 24)).toMatch(/^Frame took 225 ns/);
    await bench.serve(bench.trace("run.lapse", ...LARGE));
    await button(page, "Counters").click();
    await page.locator(".u-over").hover({ position: { x: 1, y: 20 } });
    await wordsOf(page.getByLabel("served")).toMatch(/^served (0|1,000) at .* from 0 to 349,000$/);
});

test("a sampled program's waits are told from its work", async ({ page, bench }) => {
    const words = await watchChartWords(page);
    await bench.serve(bench.trace("run.lapse", bench.compile(WORKS_AND_SLEEPS)));
    await button(page, "Timeline").click();
    await expect.poll(words).toContainEqual(expect.stringContaining("pale where it waited"));
    await expect.poll(words).toEqual(expect.arrayContaining(["rest", "(sleeping)"]));
    expect(await words()).not.toContain("doze");

    await filter(page, "Measure").selectOption("wall");
    await names(page).getByText("(sleeping)").click();
    // Longer than the pieces in which it is stored.
    await expect(finds(page, "Longest stretches").first()).toHaveText(/ ([3-9]\d\d ms|\S+ s)$/);
    await finds(page, "Longest stretches").first().click();
    await wordsOf(await pointAt(page, 0.5, timelineRow(3))).toMatch(/^main on the stack for about/);
    await filter(page, "Measure").selectOption("cpu");
    await sweep(page, 0.3, 0.7);
    await expect(page.locator(".table header")).toContainText("in the stretch");
    await wordsOf(page.getByRole("grid")).not.toMatch(/\d ms .*sleep/);
    await filter(page, "Measure").selectOption("wait");
    await expect(cell(page, "rest", "total_share")).toHaveText(/^(9\d|100)\.\d%$/);
});

test("one file says what it leaves out of a trace", async ({ page, bench }) => {
    const words = await watchChartWords(page);
    await bench.openExport(bench.trace("run.lapse", ...LARGE));
    await openLink(page, { pane: "timeline", range: "500000~500200" });
    await expect(notice(page, /merges calls .* shorter than \d+ ns/)).toBeVisible();
    await expect.poll(words).toContainEqual(expect.stringContaining("short calls are merged"));
    await button(page, /^request 30.0 ms GET \/item\/100000/).click();
    await expect(cell(page, "query", "self")).toHaveText("30.0 ms");

    await bench.openExport(bench.trace("run.lapse", TRACED, "server", "3000", "7"));
    await page.getByRole("searchbox").fill("item/2999");
    await page.getByRole("searchbox").press("Enter");
    await expect.poll(words).toContain("request · GET /item/2999 · 2999");
    await expect(notice(page, "holds every call, but not the figures of a stretch")).toBeVisible();
});
