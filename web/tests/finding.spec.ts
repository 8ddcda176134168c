// Search, links, Back, long names, and what the browser remembers.
import { type Page, expect } from "@playwright/test";
import {
    FIGURES,
    FRAMES,
    button,
    flameRow,
    names,
    openLink,
    pointAt,
    selected,
    test,
    watchChartWords,
} from "./support";

const levels = Array.from({ length: 80 }, (_, i) => `level_${i}`).join(";");
const DEEP = `main;${levels};needle 300\nmain;${levels};speck 1\nmain;other 90000\n`;
const WIDE_AND_DEEP = `main;${levels};needle 300\nmain;other 300\n`;

const search = (page: Page) => page.getByRole("searchbox");
const hash = (page: Page) => page.evaluate(() => location.hash.slice(1));

test("a search brings a deep match into view, and so does a link @main", async ({
    page,
    bench,
}) => {
    const words = await watchChartWords(page);
    await bench.serve(bench.write("stacks", WIDE_AND_DEEP));
    await expect.poll(words).toContain("other");
    await search(page).fill("needle");
    await expect.poll(words).toContain("needle");
    await openLink(page, { zone: "needle" });
    await expect.poll(words).toContain("needle");
    expect(await selected(page, "zoom")).toBeNull();
});

test("Enter, a double click or a link goes to a function too thin to see", async ({
    page,
    bench,
}) => {
    const words = await watchChartWords(page);
    await bench.serve(bench.write("stacks", DEEP));
    await search(page).fill("speck");
    await search(page).press("Enter");
    await expect.poll(words).toContain("speck");
    await openLink(page, { pane: "counters" });
    await names(page).getByText("needle").dblclick();
    await expect.poll(words).toContain("needle");
    await page.goBack();
    await expect.poll(() => hash(page)).toBe("pane=counters");
    await openLink(page, { zone: "speck" });
    await expect.poll(words).toContain("speck");
    await openLink(page, { zone: "level_3", pane: "bottom-up" });
    await expect.poll(words).toContain("level_3");
});

test("search takes the globs of --zone", async ({ page, bench }) => {
    const given = [
        "parse_a",
        "parse_b1",
        "reparse",
        "operator*",
        "operator[]",
        "v::Parse",
        "a".repeat(900),
    ];
    await bench.serve(bench.record("run.lapse", "--", FIGURES, "names", ...given));
    for (const glob of [
        "parse_*",
        "*parse",
        "*_?",
        "[!p]*se",
        "*[[:digit:]]",
        "[o-p]*[a\\]]",
        "operator*",
    ]) {
        const report = bench.lapse("report", "run.lapse", "--zone", glob, "--format=csv");
        await search(page).fill(glob);
        await expect(names(page)).toHaveText(given.filter((name) => report.includes(`${name},`)));
    }
    await search(page).fill("r[]");
    await expect(names(page)).toHaveText(["operator[]"]);
    await search(page).fill("*a".repeat(30) + "b");
    await expect(names(page)).toHaveCount(0);
});

test("a new search or sort starts the table at its top", async ({ page, bench }) => {
    await bench.serve(bench.write("stacks", DEEP));
    const grid = page.getByRole("grid");
    for (const act of [() => search(page).fill("level"), () => button(page, "zone").click()]) {
        await grid.evaluate((one) => one.scrollTo(0, 900));
        await expect(page.locator("#row-0")).toBeHidden();
        await act();
        await expect(page.locator("#row-0")).toBeInViewport();
    }
});

test("one action is one step of Back", async ({ page, bench }) => {
    await page.clock.install();
    await bench.serve(bench.record("run.lapse", "--", FRAMES, "known"));
    const actions = [
        () => search(page).pressSequentially("pdat"),
        async () => {
            await pointAt(page, 0.2, flameRow(1));
            for (let i = 0; i < 3; i++) await page.mouse.wheel(0, -60);
        },
        () => page.getByRole("application").press("ArrowDown"),
        () => page.locator(".chart canvas").dblclick({ position: { x: 900, y: flameRow(1) } }),
        () => page.getByRole("slider").press("ArrowLeft"),
        () => page.getByRole("slider").press("Home"),
    ];
    const steps = [""];
    for (const act of actions) {
        await act();
        await expect.poll(() => hash(page)).not.toBe(steps.at(-1));
        // Until the hand has rested, and the address has caught up.
        await page.clock.runFor(400);
        steps.push(await hash(page));
    }
    for (const step of steps.slice(0, -1).reverse()) {
        await page.evaluate(() => history.back());
        await expect.poll(() => hash(page)).toBe(step);
    }
    await expect(search(page)).toHaveValue("");
});

test("a long name loses its scopes first @main", async ({ page, bench }) => {
    const scoped = (name: string) => `toml::v3::impl::impl_ex::parser<std::vector<int>>::${name}`;
    const callees = ["parse_array", "parse_string", "operator<<"];
    const stacks = callees.map((name) => `${scoped("parse")};${scoped(name)} 10\n`);
    const words = await watchChartWords(page);
    await bench.serve(bench.write("stacks", `${stacks.join("")}other 50\n`));
    for (const name of callees)
        await expect.poll(words).toContainEqual(expect.stringMatching(`^….*${name}$`));
    await names(page).getByText("parse", { exact: true }).click();
    const shown = page.getByLabel("Callees").locator(".own");
    await expect(shown).toHaveCount(3);
    expect((await shown.allInnerTexts()).sort()).toEqual(callees.sort());
    for (const own of await shown.all()) {
        const isWhole = await own.evaluate((one) => {
            const room = one.closest("td")?.getBoundingClientRect().right ?? 0;
            return one.scrollWidth <= one.clientWidth && one.getBoundingClientRect().right <= room;
        });
        expect(isWhole).toBe(true);
    }
});

test("the panes' sizes and the theme outlast a reload @main", async ({ page, bench }) => {
    await bench.serve(bench.record("run.lapse", "--", FIGURES, "known"));
    const box = async (selector: string) =>
        (await page.locator(selector).boundingBox()) ?? { x: 0, y: 0, width: 0, height: 0 };
    const [aside, table] = [await box("aside"), await box(".table")];
    await page.mouse.move(aside.x - 4, 400);
    await page.mouse.down();
    await page.mouse.move(aside.x - 200, 400, { steps: 2 });
    await page.mouse.up();
    await page.getByLabel("Size of the table").press("ArrowUp");
    await button(page, "Dark").click();
    await page.reload();
    await expect(button(page, "Light")).toBeVisible();
    await expect(page.locator("html")).toHaveCSS("color-scheme", "dark");
    expect((await box("aside")).width - aside.width).toBeGreaterThan(180);
    expect((await box(".table")).height - table.height).toBeGreaterThan(20);
});

test("a double click goes to its zone from a pane that has nothing to show", async ({
    page,
    bench,
}) => {
    const words = await watchChartWords(page);
    await bench.serve(bench.write("stacks", DEEP));
    for (const pane of ["timeline", "code"]) {
        await openLink(page, { pane });
        await names(page).getByText("speck").dblclick();
        await expect.poll(words).toContain("speck");
    }
});

test("another measure starts the table at its top, or at the selected zone", async ({
    page,
    bench,
}) => {
    const lines = Array.from({ length: 80 }, (_, i) => [
        `time ${100 - i} f${i}`,
        `calls ${i + 1} f${i}`,
    ]);
    await bench.serve(bench.makeUp("run.lapse", ...lines.flat()));
    await page.getByRole("grid").evaluate((one) => one.scrollTo(0, 900));
    await page.getByLabel("Measure").selectOption("calls");
    await expect(names(page).first()).toHaveText("f79");
    await names(page).first().click();
    await page.getByLabel("Measure").selectOption("cpu");
    await expect(page.getByRole("row", { selected: true })).toContainText("21.0 ms");
    await expect(page.getByRole("row", { selected: true })).toBeInViewport();
});
