// Labels of calls, messages, named frames and counters' changes, in an ordinary profile.
import { expect } from "@playwright/test";
import {
    LABELS,
    button,
    cell,
    filter,
    finds,
    names,
    notice,
    openLink,
    pointAt,
    selected,
    test,
    timelineRow,
    watchChartWords,
    wordsOf,
} from "./support";

test("a crash shows its labels and messages, as text @main", async ({ page, bench }) => {
    const shown = "</script><img src=x> 描画\\x1b";
    const program = [LABELS, "crash", "</script><img src=x> 描画\x1b"];
    const words = await watchChartWords(page);
    await bench.openExport(bench.recordCrash("run.lapse", "--slow", "query=1ms", "--", ...program));
    await wordsOf(page.getByLabel(/^Open in/).locator("tbody")).toBe(
        `write 18446744073709551615 0 ns request ${shown} · -5 1.00 ms server 1.00 ms`,
    );
    await wordsOf(page.getByLabel("Last messages").locator("tbody")).toBe(
        `${shown} 6.00 ms started 5.00 ms`,
    );
    await button(page, "Timeline").click();
    await expect.poll(words).toEqual(expect.arrayContaining([`query · ${shown}`, "started"]));
    await wordsOf(await pointAt(page, 5 / 6, timelineRow(0))).toMatch(/^started message at 5/);
    await wordsOf(await pointAt(page, 0.9, timelineRow(2))).toContain(
        `request text ${shown} value -5 still open after 1.00 ms`,
    );
    await button(page, `query 5.00 ms ${shown}`).click();
    await wordsOf(page.locator("aside")).toMatch(/^The slow call of 5.00 ms query on .* 描画/);
    await expect(page.locator("img")).toHaveCount(0);
});

test("messages show without a timeline", async ({ page, bench }) => {
    const words = await watchChartWords(page);
    await bench.serve(bench.record("run.lapse", "--", LABELS, "chatty", "3"));
    await button(page, "Timeline").click();
    await expect.poll(words).toContain("message 1");
    await expect(notice(page, "No calls were kept here")).toBeVisible();
});

test("a search goes to a label, also in a slow call that is long past", async ({ page, bench }) => {
    const words = await watchChartWords(page);
    const program = ["env", "LAPSE_TIMELINE=64K", LABELS, "server", "9000", "777"];
    await bench.serve(bench.record("run.lapse", "--slow", "request=20ms", "--", ...program));
    await page.getByRole("searchbox").fill("ITEM/777");
    await page.getByRole("searchbox").press("Enter");
    await expect(page.locator(".table header")).toContainText("in the slow call of 30.0 ms");
    await expect.poll(words).toContain("request · GET /item/777 · 777");
    await wordsOf(finds(page, "Labels and messages")).toBe("GET /item/777 · 777 · request 30.0 ms");

    await page.getByRole("searchbox").fill("item/899");
    await expect(finds(page, "Labels and messages")).toHaveCount(10);
    await finds(page, "Labels and messages").nth(3).click();
    await expect.poll(words).toContain("request · GET /item/8993 · 8993");
    expect(await selected(page, "slow")).toBeNull();
    await page.getByRole("searchbox").fill("no such thing");
    await expect(page.getByText("No label or message has “no such thing”.")).toBeVisible();
});

test("a zone's calls are stepped through from the slowest", async ({ page, bench }) => {
    await bench.serve(bench.record("run.lapse", "--timeline", "--", LABELS, "physics"));
    await button(page, "Timeline").click();
    await names(page).getByText("query").click();
    const list = page.getByLabel("Slowest kept calls");
    await wordsOf(finds(page, "Slowest kept calls")).toMatch(
        /^(forces 7.00 ms ){6}(forces 3.00 ms ?){6}$/,
    );
    for (const key of ["n", "n", "n", "N"]) await page.keyboard.press(key);
    await expect(list).toContainText("2 of 12");
    await wordsOf(await pointAt(page, 0.5, timelineRow(0))).toMatch(/took 7.00 ms began at 13 ms/);
    await page.goBack();
    await expect(list).toContainText("3 of 12");
});

for (const way of ["serve", "openExport"] as const) {
    test(`a named set of frames can be chosen: ${way}`, async ({ page, bench }) => {
        await bench[way](bench.record("run.lapse", "--timeline", "--", LABELS, "physics"));
        await button(page, "Slowest: 30.0 ms").click();
        await expect(cell(page, "query", "self")).toHaveText("10.0 ms");
        await filter(page, "Set of frames").selectOption("physics");
        await button(page, "Slowest: 23.0 ms").click();
        await expect(page.locator(".table header")).toContainText("in frame 9 of “physics”");
        await expect(cell(page, "query", "self")).toHaveText("3.00 ms");
        await button(page, "Timeline").click();
        await wordsOf(await pointAt(page, 0.5, timelineRow(0))).toMatch(/^collision took 20.0 ms/);
    });
}

test("named frames show at once where there are no others", async ({ page, bench }) => {
    await bench.serve(bench.record("run.lapse", "--", LABELS, "physics", "only"));
    await wordsOf(page.locator(".frames header")).toMatch(/^Frames physics 1 to 12/);
    await openLink(page, { frames: "audio" });
    await expect(notice(page, "no frames named “audio”")).toBeVisible();
});

test("frames with pauses between them lie on their calls", async ({ page, bench }) => {
    const source = `#define TRACY_ENABLE
#include <tracy/TracyC.h>
static uint64_t now;
static uint64_t read_now(void) { return now; }
int main(void)
{
    lapse_use_clock(read_now, 1000000000);
    for (int i = 0; i < 3; i++, now += 500) {
        TracyCFrameMarkStart("audio");
        LAPSE_BEGIN("mix");
        now += 100;
        LAPSE_END();
        TracyCFrameMarkEnd("audio");
    }
}`;
    const { BUILD = "" } = process.env;
    const flags = [
        `-I${BUILD}/include`,
        `-I${BUILD}/include/lapse-tracy`,
        `${BUILD}/lib/liblapse.a`,
    ];
    await bench.serve(
        bench.record("run.lapse", "--timeline", "--", bench.compile(source, ...flags)),
    );
    await openLink(page, { pane: "timeline", frame: "2" });
    await wordsOf(await pointAt(page, 0.5, timelineRow(0))).toBe("mix took 100 ns began at 600 ns");
});

test("a counter without frames has its changes", async ({ page, bench }) => {
    await bench.openExport(bench.record("run.lapse", "--timeline", "--", LABELS, "counter"));
    await button(page, "Counters").click();
    await page.locator(".u-over").hover();
    await wordsOf(page.getByLabel("queue")).toMatch(/^queue (2,99|3,00)\d at (2.99|3.00) ms/);
});
