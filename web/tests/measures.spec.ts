// The switch among a profile's measures, and profiles that lack some.
import { type Page, expect } from "@playwright/test";
import { gzipSync } from "node:zlib";
import {
    FIGURES,
    FRAMES,
    button,
    cell,
    flameRow,
    names,
    pointAt,
    selected,
    test,
    wordsOf,
} from "./support";

const measure = (page: Page) => page.getByRole("combobox", { name: "Measure" });
const headings = (page: Page) => page.getByRole("grid").getByRole("columnheader");

const withWobbles = (wobbles: number, name = "Wobbles") => `# callgrind format
events: Ir ${name}
fn=main
1 900 500
cfn=shake
calls=2 1
1 100 ${wobbles}
fn=shake
1 100 ${wobbles}
`;

for (const way of ["serve", "openExport"] as const) {
    test(`the measure is a switch, kept in the address: ${way}`, async ({ page, bench }) => {
        await bench[way](bench.record("run.lapse", "--", FIGURES, "known"));
        await expect(measure(page).getByRole("option")).toHaveText(["time", "calls", "bytes"]);
        await names(page).getByText("parse").click();
        await expect(page.getByLabel("Call times")).toBeVisible();
        await measure(page).selectOption("calls");
        await expect(cell(page, "parse", "total")).toHaveText("6");
        await expect(page.getByLabel("Call times")).toBeHidden();
        await expect(headings(page).getByText("p50")).toBeHidden();
        expect(await selected(page, "measure")).toBe("calls");
        await page.goBack();
        await expect(cell(page, "parse", "total")).toHaveText("14.0 ms");
        await page.goForward();
        await page.getByRole("combobox", { name: "Thread" }).selectOption({ index: 2 });
        await page.reload();
        await expect(measure(page)).toHaveValue("calls");
        await expect(cell(page, "parse", "total")).toHaveText("2");
    });

    test(`frames and the timeline go with the clock: ${way}`, async ({ page, bench }) => {
        const profile = bench.record("run.lapse", "--timeline", "--", FRAMES, "known");
        await bench[way](profile, "--event", "calls");
        await expect(cell(page, "ai", "self")).toHaveText("10");
        await expect(page.getByRole("slider")).toBeHidden();
        await button(page, "Timeline").click();
        await expect(page.locator(".empty")).toContainText("There is no timeline of calls.");
        await button(page, "Show time").click();
        await expect(page.getByRole("application", { name: "Timeline" })).toBeVisible();
        await button(page, /^Slowest/).click();
        await expect(cell(page, "ai", "self")).toHaveText("40.0 ms");
        await measure(page).selectOption("calls");
        await expect(cell(page, "ai", "self")).toHaveText("10");
        expect(await selected(page, "frame")).toBeNull();
    });

    test(`a made-up measure is offered and shown: ${way}`, async ({ page, bench }) => {
        await bench[way](bench.write("made-up", withWobbles(1500)));
        await expect(names(page)).toHaveText(["main", "shake"]);
        await measure(page).selectOption("Wobbles");
        await expect(names(page)).toHaveText(["shake", "main"]);
        await expect(page.locator(".state")).toHaveText("in Wobbles");
        await wordsOf(page.getByRole("row").nth(1)).toMatch(
            /^1.50 k 75.0% 1.50 k 75.0% 2 750 shake/,
        );
        await wordsOf(await pointAt(page, 0.5, flameRow(2))).toMatch(
            /^shake total 1.50 k share 75.0%/,
        );
    });

    test(`a comparison is in the chosen measure: ${way}`, async ({ page, bench }) => {
        const before = bench.write("before", withWobbles(1000));
        await bench[way](bench.write("after", withWobbles(1500)), "--before", before);
        await expect(cell(page, "shake", "self")).toHaveText("100");
        await expect(cell(page, "shake", "verdict")).toHaveText("same");
        await measure(page).selectOption("Wobbles");
        await expect(cell(page, "shake", "self-change")).toHaveText("+500");
        await expect(cell(page, "shake", "self-growth")).toHaveText("+50.0%");
    });

    test(`a profile without calls shows none: ${way}`, async ({ page, bench }) => {
        await bench[way](bench.write("stacks.gz", gzipSync("main;work 30\nmain 10\n")));
        await expect(headings(page)).toHaveText(["self", "%", "total", "%", "zone"]);
        await wordsOf(await pointAt(page, 0.5, flameRow(2))).toBe(
            "work total 30 share 75.0% self 30",
        );
        await expect(measure(page)).toBeHidden();
        await names(page).getByText("work").click();
        await wordsOf(page.getByLabel("Callers")).toBe("Callers total main 30");
        await wordsOf(page.locator("#app")).not.toMatch(/\bcalls\b/i);
    });

    test(`calls that are unknown are blank: ${way}`, async ({ page, bench }) => {
        const times = ["time 300 main parse", "time 200 main parse handler"];
        const counts = ["calls 1 main", "calls 100 parse", "calls 7 tiny", "edge 7 parse tiny"];
        await bench[way](bench.makeUp("run.lapse", ...times, ...counts));
        await expect(cell(page, "parse", "per_call")).toHaveText("5.00 ms");
        await expect(cell(page, "tiny", "calls")).toHaveText("7");
        await expect(cell(page, "handler", "calls")).toHaveText("");
        await names(page).getByText("parse").click();
        const callees = page.getByLabel("Callees");
        await wordsOf(callees).toBe("Callees calls total handler 200 ms tiny 7 0 ns");
        await expect(callees.getByRole("row").nth(1).getByRole("cell")).toHaveCount(3);
        await measure(page).selectOption("calls");
        await expect(names(page)).toHaveText(["parse", "tiny", "main"]);
    });
}

test("a measure that one side lacks is not offered", async ({ page, bench }) => {
    const before = bench.write("before", withWobbles(1000, "Others"));
    await bench.serve(bench.write("after", withWobbles(1500)), "--before", before);
    await expect(measure(page).getByRole("option")).toHaveText(["Ir", "calls"]);
});

test("a running process is followed in any measure", async ({ page, bench }) => {
    const { pid, tell } = await bench.startObeying();
    await tell("call work");
    await bench.serve(pid, "--event", "calls");
    await expect(cell(page, "work", "self")).toHaveText("1");
    await tell("call work");
    await expect(cell(page, "work", "self")).toHaveText("2");
    await measure(page).selectOption("time");
    await tell("call work");
    await expect(cell(page, "work", "calls")).toHaveText("3");
    await expect(cell(page, "work", "self")).toHaveText(/s$/);
});

test("a comparison does not take unknown calls for none", async ({ page, bench }) => {
    const time = "time 300 main parse";
    const before = bench.makeUp("before.lapse", time, "calls 1 main", "calls 100 parse");
    await bench.openExport(bench.makeUp("after.lapse", time, "calls 3 main"), "--before", before);
    await expect(cell(page, "main", "calls-change")).toHaveText("+2");
    await expect(cell(page, "parse", "calls")).toHaveText("");
    await expect(cell(page, "parse", "calls-change")).toHaveText("");
});
