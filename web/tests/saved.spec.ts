// A saved profile's table, flame graphs, details and filters.
import { expect } from "@playwright/test";
import {
    COMPARED,
    FIGURES,
    FRAMES,
    button,
    cell,
    flameRow,
    names,
    pixelAt,
    pointAt,
    selected,
    test,
    wordsOf,
} from "./support";

test("the table says what the report says, and sorts and searches", async ({ page, bench }) => {
    await bench.serve(bench.record("run.lapse", "--", FIGURES, "known"));
    await expect(names(page)).toHaveText(["main", "parse", "token", "load"]);
    const report = bench.lapse("report", "run.lapse").split("\n");
    for (const zone of ["main", "parse", "token", "load"]) {
        const line = report.find((text) => text.endsWith(`  ${zone}`))?.split(/ {2,}/);
        for (const column of ["self", "self_share", "total", "total_share", "calls", "p50", "max"])
            expect(line?.map((text) => text.trim())).toContain(
                await cell(page, zone, column).innerText(),
            );
    }
    await expect(cell(page, "parse", "bandwidth")).toHaveText("214 MB/s");
    await button(page, "total").click();
    await expect(names(page)).toHaveText(["main", "parse", "load", "token"]);
    await button(page, "zone").click();
    await button(page, "zone").click();
    await expect(names(page)).toHaveText(["token", "parse", "main", "load"]);
    await page.keyboard.press("/");
    await page.keyboard.type("OA");
    await expect(names(page)).toHaveText(["load"]);
});

test("the flame graph shows paths from either end, and zooms", async ({ page, bench }) => {
    await bench.serve(bench.record("run.lapse", "--", FIGURES, "known"));
    await wordsOf(await pointAt(page, 0.1, flameRow(2))).toMatch(
        /^parse total 10.0 ms .* calls 2$/,
    );
    await wordsOf(await pointAt(page, 0.9, flameRow(2))).toMatch(
        /^parse total 4.00 ms .* calls 1$/,
    );
    expect((await pixelAt(page, 0.6, flameRow(2)))[3]).toBe(0);
    await page.mouse.down({ clickCount: 2 });
    await page.mouse.up({ clickCount: 2 });
    await expect.poll(async () => (await pixelAt(page, 0.6, flameRow(2)))[3]).toBe(255);
    await page.reload();
    await wordsOf(await pointAt(page, 0.1, flameRow(1))).toMatch(/^load total 5.00 ms/);
    await button(page, "Bottom-up").click();
    await wordsOf(await pointAt(page, 0.6, flameRow(1))).toMatch(/^parse self 11.0 ms/);
    await wordsOf(await pointAt(page, 0.6, flameRow(2))).toMatch(/^main self of parse 8.00 ms/);
    await wordsOf(await pointAt(page, 0.8, flameRow(2))).toMatch(/^load self of parse 3.00 ms/);
});

test("one selection serves every pane, the address and Back", async ({ page, bench }) => {
    await bench.serve(bench.record("run.lapse", "--", FIGURES, "known"));
    await pointAt(page, 0.1, flameRow(2));
    await page.mouse.down();
    await page.mouse.up();
    await page.reload();
    await expect(page.getByRole("row", { selected: true })).toContainText("parse");
    await wordsOf(page.getByLabel("Callers").locator("tbody")).toBe(
        "main 2 10.0 ms load 1 4.00 ms",
    );
    await wordsOf(page.getByLabel("Callees").locator("tbody")).toBe("token 3 3.00 ms");
    await wordsOf(page.locator("aside .facts")).toMatch(/min 4.00 ms .* max 5.00 ms/);
    const bars = page.locator(".histogram > div:has(div)");
    await expect(bars.first()).toHaveAttribute("title", /^3.* to 4.*: 1$/);
    await expect(bars.last()).toHaveAttribute("title", /^4.* to 5.*: 2$/);
    await page.getByLabel("Callees").getByRole("button").click();
    await expect(page.getByRole("row", { selected: true })).toContainText("token");
    await page.goBack();
    await expect(page.getByRole("row", { selected: true })).toContainText("parse");
});

test("it works by keyboard alone, in light and dark", async ({ page, bench }) => {
    await bench.serve(bench.record("run.lapse", "--", FIGURES, "known"));
    const press = async (...keys: string[]) => {
        for (const key of keys) await page.keyboard.press(key);
    };
    const chart = page.getByRole("application");
    await chart.waitFor();
    while (!(await chart.evaluate((one) => one === document.activeElement))) await press("Tab");
    await press("ArrowDown", "ArrowRight", "ArrowDown", "Enter");
    await wordsOf(page.locator(".tip")).toMatch(/^parse total 4.00 ms/);
    expect(await selected(page, "zoom")).toMatch(/^0.81\d+~0.96/);
    await press("0", "Tab", "Tab", "ArrowDown");
    expect([await selected(page, "zone"), await selected(page, "zoom")]).toEqual(["token", null]);
    await press("Escape", "2");
    expect([await selected(page, "zone"), await selected(page, "pane")]).toEqual([
        null,
        "bottom-up",
    ]);
    await press("?");
    await expect(page.getByRole("dialog")).toBeVisible();
    await press("Escape");

    const brightness = async () => (await pixelAt(page, 0.9, flameRow(0)))[0];
    await page.emulateMedia({ colorScheme: "dark" });
    await expect.poll(brightness).toBeLessThan(100);
    await press("t");
    await expect.poll(brightness).toBeGreaterThan(200);
});

test("processes and threads can be shown alone", async ({ page, bench }) => {
    const both = `"${FIGURES}" known; "${FRAMES}" known`;
    await bench.serve(bench.record("run.lapse", "--", "sh", "-c", both));
    await expect(names(page)).toHaveCount(7);
    const choose = async (filter: string, text: string) => {
        const list = page.getByRole("combobox", { name: filter });
        await list.selectOption({ label: await list.getByText(text).innerText() });
    };
    await choose("Process", "figures");
    await expect(names(page)).toHaveCount(4);
    await expect(page.getByRole("slider")).toBeHidden();
    await choose("Thread", "helper");
    await page.reload();
    await expect(names(page)).toHaveCount(3);
    await expect(cell(page, "parse", "self")).toHaveText("3.00 ms");
});

test("a long table scrolls to its end, and warnings are shown", async ({ page, bench }) => {
    await bench.serve(bench.record("run.lapse", "--", FIGURES, "chain", "5000"));
    await button(page, "total").click();
    await page.getByRole("grid").press("End");
    await expect(page.getByRole("row", { selected: true })).toBeInViewport({ ratio: 0.9 });
    await expect(page.getByRole("row", { selected: true })).toContainText("end");
    const capped = ["env", "LAPSE_MEMORY=64K", FIGURES, "many_names", "20000"];
    await bench.serve(bench.record("full.lapse", "--", ...capped));
    const [warning] = JSON.parse(bench.lapse("report", "full.lapse", "--format=json")).warnings;
    await expect(page.locator(".warnings")).toContainText(warning.text);
});

test("a zone with an empty name is selected only by a click", async ({ page, bench }) => {
    await bench.serve(bench.record("run.lapse", "--", FIGURES, "names", ""));
    await expect(page.locator("aside h2")).toHaveText("Run");
    await names(page).click();
    await expect(page.locator("aside h2")).toHaveText("(unnamed)");
});

for (const way of ["serve", "openExport"] as const) {
    test(`names stay text: ${way}`, async ({ page, bench }) => {
        const given = [
            "</script><img src=x>",
            "a&b=c#d%",
            "<!--",
            "__proto__",
            "描画",
            "x".repeat(900),
        ];
        await bench[way](bench.record("run.lapse", "--", FIGURES, "names", ...given, "a\n\x1b"));
        await expect(names(page)).toHaveText([...given, "a\\n\\x1b"]);
        await names(page).nth(1).click();
        await page.reload();
        await expect(page.locator("aside h2")).toHaveText(given[1]);
        await expect(page.locator("img")).toHaveCount(0);
    });

    test(`repeated runs are compared by a typical one: ${way}`, async ({ page, bench }) => {
        const record = (side: string, ticks: number) =>
            bench.record(side, "--", COMPARED, "zones", "same", "600", "work", String(ticks));
        for (const ticks of [100, 200, 300]) record("before/", ticks);
        for (const ticks of [1, 300, 300, 300, 90000]) record("after/", ticks);
        await bench[way]("after", "--before", "before");
        await expect(names(page)).toHaveText(["work", "same", "all"]);
        const growths = page.locator("[data-column=total-growth]");
        await expect(growths).toHaveText(["+50.0%", "", "+12.5%"]);
        await expect(page.locator("header.top")).toContainText("typical of 5 runs, against 3");
        await wordsOf(page.locator("aside .facts")).toContain("in zones 900 ns");
        await wordsOf(await pointAt(page, 0.5, flameRow(0))).toBe(
            "all zones before 800 ns after 900 ns change +12.5%",
        );
    });

    test(`two profiles are compared: ${way}`, async ({ page, bench }) => {
        bench.record("before.lapse", "--", FIGURES, "names", "old", "up", ...Array(2).fill("down"));
        bench.record(
            "after.lapse",
            "--",
            FIGURES,
            "names",
            ...Array(3).fill("up"),
            "down",
            "fresh",
        );
        await bench[way]("after.lapse", "--before", "before.lapse");
        await expect(names(page)).toHaveText(["up", "fresh", "down", "old"]);
        await expect(page.locator("[data-column=self-growth]")).toHaveText([
            "+200.0%",
            "new",
            "−50.0%",
            "gone",
        ]);
        await wordsOf(await pointAt(page, 0.5, flameRow(1))).toBe(
            "up before 999 ns after 3.00 µs change +200.0%",
        );
        const [slower, faster] = [await pixelAt(page, 0.5, 25), await pixelAt(page, 0.75, 25)];
        expect([slower[0] > slower[2], faster[0] > faster[2]]).toEqual([true, false]);
        await page.getByLabel("Widths").selectOption("before");
        await wordsOf(await pointAt(page, 0.6, flameRow(1))).toMatch(/^old .* gone$/);
    });
}
