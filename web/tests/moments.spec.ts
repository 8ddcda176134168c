// Frames, counters, the timeline and slow calls. Of ten frames of 10 ms, the seventh takes 48.
import { expect } from "@playwright/test";
import {
    FIGURES,
    FRAMES,
    button,
    cell,
    names,
    pointAt,
    selected,
    test,
    timelineRow,
    wordsOf,
} from "./support";

for (const way of ["serve", "openExport"] as const) {
    test(`a picked frame shows in every pane: ${way}`, async ({ page, bench }) => {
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

test("the timeline pans and zooms, and keeps its place", async ({ page, bench }) => {
    await bench.serve(bench.record("run.lapse", "--timeline", "--", FRAMES, "known"));
    await button(page, "Timeline").click();
    const range = async () =>
        (await selected(page, "range"))?.split("~").map((edge) => Math.round(Number(edge) / 1e6));
    await pointAt(page, 0.5, timelineRow(0));
    await page.mouse.wheel(0, -400 * Math.log(3));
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
