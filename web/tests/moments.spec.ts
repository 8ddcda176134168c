// Frames, counters, the timeline and slow calls. Of ten frames of 10 ms, the seventh takes 48.
import { expect } from "@playwright/test";
import {
    FIGURES,
    FRAMES,
    button,
    cell,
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

for (const way of ["serve", "openExport"] as const) {
    test(`a picked frame shows in every pane: ${way} @main`, async ({ page, bench }) => {
        await bench[way](bench.record("run.lapse", "--timeline", "--", FRAMES, "known"));
        await expect(cell(page, "ai", "self")).toHaveText("58.0 ms");
        const bars = page.getByRole("slider");
        await bars.click({ position: { x: 56 + 6.5 * 28, y: 60 } });
        await expect(bars).toHaveAttribute("aria-valuetext", "Frame 7: 48.0 ms");
        await expect(cell(page, "ai", "self")).toHaveText("40.0 ms");
        await button(page, "Counters").click();
        await wordsOf(page.getByLabel("enemies")).toContain("400 in frame 7 from 20 to 400");
        await button(page, "Timeline").click();
        await wordsOf(await pointAt(page, 0.1, timelineRow(1))).toBe(
            "ai took 40.0 ms began at 61 ms",
        );
        await bars.press("ArrowLeft");
        await expect(cell(page, "ai", "self")).toHaveText("2.00 ms");
        await button(page, "Whole run").click();
        await expect(cell(page, "ai", "self")).toHaveText("58.0 ms");
        await page.evaluate(() => (location.hash = "frame=11"));
        await expect(page.getByText("Frame 11 is not kept.")).toBeVisible();
    });
}

for (const [low, high] of [
    ["0.00123", "0.00456"],
    ["1,000.1", "1,000.4"],
    ["1,500,000,000", "2,500,000,000"],
]) {
    test(`a counter from ${low} to ${high} can be read`, async ({ page, bench }) => {
        const marks = new Map<string, boolean>();
        await page.exposeFunction("noteMark", (text: string, fits: boolean) =>
            marks.set(text, fits),
        );
        await page.addInitScript(`CanvasRenderingContext2D.prototype.fillText = function (text, x) {
            if (this.canvas.closest(".plot") && this.textAlign === "right")
                noteMark(text, this.measureText(text).width <= x);
        }`);
        const values = [low, high].map((value) => value.replaceAll(",", ""));
        await bench.serve(bench.record("run.lapse", "--", FRAMES, "watches", ...values));
        await button(page, "Counters").click();
        await wordsOf(page.getByLabel("level")).toContain(`from ${low} to ${high}`);
        await expect.poll(() => marks.size).toBeGreaterThan(1);
        expect([...marks.values()]).not.toContain(false);
    });
}

test("memory in use is a track", async ({ page, bench }) => {
    const script = "import time; held = bytearray(50_000_000); time.sleep(1); del held";
    await bench.serve(bench.record("run.lapse", "--memory", "/usr/bin/python3", "-c", script));
    await button(page, "Counters").click();
    const track = page.getByLabel("bytes in use");
    await wordsOf(track).toMatch(/from 0 to 5\d,\d{3},\d{3}/);
    await track.locator(".u-over").hover();
    await expect(track.locator("strong")).toHaveText(/^5\d,\d{3},\d{3}$/);
});

test("the timeline pans and zooms, and keeps its place @main", async ({ page, bench }) => {
    await bench.serve(bench.record("run.lapse", "--timeline", "--", FRAMES, "known"));
    await button(page, "Timeline").click();
    const range = async () =>
        (await selected(page, "range"))?.split("~").map((edge) => Math.round(Number(edge) / 1e6));
    await pointAt(page, 0.5, timelineRow(0));
    await page.mouse.wheel(0, -439);
    await expect.poll(range).toEqual([46, 92]);
    await page.mouse.down();
    await pointAt(page, 1, timelineRow(0));
    await page.mouse.up();
    await expect.poll(range).toEqual([23, 69]);
    expect(await selected(page, "zone")).toBeNull();
    await page.reload();
    await wordsOf(await pointAt(page, 0.1, timelineRow(0))).toMatch(
        /^描画 draw took 7.00 ms began at 23/,
    );
    for (const key of ["ArrowDown", "ArrowRight", "ArrowDown", "ArrowRight"])
        await page.getByRole("application").press(key);
    await wordsOf(page.locator(".tip")).toMatch(/^ai took 2.00 ms began at 41/);
});

test("slow calls are listed, and open with what was inside them", async ({ page, bench }) => {
    await bench.serve(bench.record("run.lapse", "--slow", "update=20ms", "--", FRAMES, "known"));
    await button(page, "Show 1 slow call").click();
    await expect(button(page, "update 41.0 ms")).toHaveAttribute("aria-pressed", "true");
    await button(page, "Latest calls").click();
    await button(page, "update 41.0 ms").click();
    await wordsOf(await pointAt(page, 0.05, timelineRow(1))).toMatch(/^ai took 40.0 ms/);
});

for (const way of ["serve", "openExport"] as const) {
    test(`a picked slow call shows in every pane: ${way}`, async ({ page, bench }) => {
        await bench[way](bench.record("run.lapse", "--slow", "update=20ms", "--", FRAMES, "known"));
        await page.getByRole("slider").press("Home");
        await expect(cell(page, "ai", "self")).toHaveText("2.00 ms");
        await button(page, "Timeline").click();
        await button(page, "update 41.0 ms").click();
        await expect(page.getByRole("slider")).toHaveAttribute("aria-valuetext", /^Frame 7/);
        await expect(page.locator(".table header")).toContainText("in the slow call of 41.0 ms");
        await expect(names(page)).toHaveText(["ai", "update"]);
        await wordsOf(page.locator("#row-1")).toMatch(/^1.00 ms 2.4% 41.0 ms 100.0% 1 update/);
    });
}

test("a live page's address names a slow call for good", async ({ page, bench }) => {
    const { pid, tell } = await bench.startObeying({ LAPSE_SLOW: "update=20ms" });
    await tell("frame 30");
    await bench.serve(pid);
    await button(page, "Show 1 slow call").click();
    await expect(cell(page, "ai", "self")).toHaveText("30.0 ms");
    await tell("frame 70");
    await page.reload();
    await expect(button(page, "update 71.0 ms")).toHaveAttribute("aria-pressed", "false");
    await expect(cell(page, "ai", "self")).toHaveText("30.0 ms");
});

test("a frame that the timeline no longer holds shows no other's calls", async ({
    page,
    bench,
}) => {
    const { pid, tell } = await bench.startObeying({ LAPSE_TIMELINE: "64K" });
    await tell("frame 2", "frame 2", "many 20000", "frame 5");
    const words = await watchChartWords(page);
    await bench.serve(pid);
    await openLink(page, { pane: "timeline", frame: "3" });
    await expect.poll(words).toContain("ai");
    await page.getByRole("slider").press("Home");
    await expect(notice(page, "The calls of frame 1 were not kept")).toBeVisible();
    await expect.poll(words).toContainEqual(expect.stringContaining("were not kept"));
    expect(await words()).not.toContain("ai");
});

test("stretches with the timeline off are marked, also once saved", async ({ page, bench }) => {
    const { pid, tell } = await bench.startObeying({ LAPSE_TIMELINE: "1" });
    await tell("frame 2");
    bench.lapse("ctl", pid, "timeline", "off");
    await tell("frame 2");
    bench.lapse("ctl", pid, "timeline");
    await tell("frame 2");
    bench.lapse("save", pid, "-o", "saved.lapse");
    const words = await watchChartWords(page);
    const hatched = expect.stringContaining("the timeline was off in the hatched part");
    for (const source of [pid, "saved.lapse"]) {
        await bench.serve(source);
        await button(page, "Timeline").click();
        await expect.poll(words).toContainEqual(hatched);
        await openLink(page, { pane: "timeline", frame: "2" });
        await expect(notice(page, /frame 2 .* the timeline was off/)).toBeVisible();
        await page.getByRole("slider").press("End");
        await expect(page.locator(".notice")).toHaveCount(0);
    }
});

test("a counter shows its swings, its last digits and NaN @main", async ({ page, bench }) => {
    const show = async (...values: string[]) => {
        await bench.serve(bench.record("run.lapse", "--", FRAMES, "watches", ...values));
        await openLink(page, { pane: "counters", frame: "2" });
        return page.getByLabel("level");
    };
    await wordsOf(await show("0", "5000,0", "0")).toContain("0 in frame 2 (0 to 5,000)");
    await button(page, "Whole run").click();
    const rowsWithInk = () =>
        page.locator(".plot canvas").evaluate((canvas: HTMLCanvasElement) => {
            const { width, height } = canvas;
            const data = canvas.getContext("2d")?.getImageData(0, 0, width, height).data ?? [];
            const blue = [...Array(width * height).keys()].filter(
                (i) => data[4 * i + 2] - data[4 * i] > 100,
            );
            return new Set(blue.map((i) => Math.floor(i / width))).size;
        });
    await expect.poll(rowsWithInk).toBeGreaterThan(50);

    await wordsOf(await show("1050.25", "1050.5", "1050.75", "0")).toContain(
        "1,050.5 in frame 2 from 0 to 1,050.75",
    );
    expect(bench.lapse("report", "run.lapse")).toMatch(/ 1,050.75 +level/);
    await wordsOf(await show("1", "nan", "2")).toContain(
        "NaN in frame 2 from 1 to 2 NaN in 1 frame",
    );
});

test("each thread has a track, and one file can filter them", async ({ page, bench }) => {
    await bench.openExport(bench.record("run.lapse", "--timeline", "--", FIGURES, "known"));
    await button(page, "Timeline").click();
    await wordsOf(await pointAt(page, 0.5, timelineRow(0))).toMatch(/^main took 22.0 ms/);
    await wordsOf(await pointAt(page, 0.9, timelineRow(3) + 24)).toMatch(/^load took 5.00 ms/);
    await page.getByRole("combobox", { name: "Thread" }).selectOption({ index: 2 });
    await expect(names(page)).toHaveCount(3);
    await wordsOf(await pointAt(page, 0.5, timelineRow(0))).toMatch(/^load took 5.00 ms/);
});

test("what was not recorded says how to record it", async ({ page, bench }) => {
    await bench.serve(bench.record("run.lapse", "--", FIGURES, "known"));
    await button(page, "Timeline").click();
    await expect(page.locator(".empty")).toContainText("lapse run --timeline");
    await button(page, "Counters").click();
    await expect(page.locator(".empty")).toContainText("LAPSE_COUNTER");
});
