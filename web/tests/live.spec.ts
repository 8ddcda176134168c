// A running process.
import { expect } from "@playwright/test";
import { button, cell, names, pointAt, test, timelineRow, wordsOf } from "./support";

test("a live view follows, pauses, switches recording and clears", async ({ page, bench }) => {
    const { pid, tell } = await bench.startObeying();
    const report = () => JSON.parse(bench.lapse("report", pid, "--format=json"));
    await page.clock.install();
    await bench.serve(pid);
    await expect(page.getByLabel(/^Open in .*"loader"/)).toContainText("wait for disk");
    await tell("call work");
    await expect(cell(page, "work", "calls")).toHaveText("1");

    await button(page, "Pause").click();
    await names(page).getByText("work").click();
    await expect(page.getByLabel("Call times")).toBeVisible();
    await tell("call work");
    await page.clock.runFor(5000);
    await page.getByRole("combobox", { name: "Thread" }).selectOption({ index: 1 });
    await expect(names(page)).toHaveCount(2);
    await expect(cell(page, "work", "calls")).toHaveText("1");
    await button(page, "Resume").click();
    await expect(cell(page, "work", "calls")).toHaveText("2");

    await button(page, "Stop recording").click();
    await expect(page.locator(".state")).toHaveText("not recording");
    expect(report().processes[0].recording).toBe(false);
    await button(page, "Start recording").click();
    await button(page, "Clear").click();
    await expect(names(page)).toHaveText(["session"]);
    await tell("call work");
    await expect(cell(page, "work", "calls")).toHaveText("1");
});

test("its timeline can be started, and it outlasts the process", async ({ page, bench }) => {
    const { program, pid, tell } = await bench.startObeying();
    await bench.serve(pid);
    await button(page, "Timeline").click();
    await button(page, "Start the timeline").click();
    await expect(button(page, "Stop the timeline")).toBeVisible();
    await tell("frame 2");
    await expect(cell(page, "ai", "calls")).toHaveText("1");
    await page.getByRole("application").press("ArrowDown");
    await tell("frame 90");
    await expect(cell(page, "ai", "calls")).toHaveText("2");
    await expect(page.getByRole("application")).toBeFocused();
    program.kill("SIGKILL");
    await expect(button(page, "Pause")).toBeHidden();
    await expect(cell(page, "ai", "calls")).toHaveText("2");
    await wordsOf(await pointAt(page, 0.5, timelineRow(2))).toMatch(/^ai took 90.0 ms/);
});

test("a page whose server has stopped says so, and keeps its figures", async ({ page, bench }) => {
    const server = await bench.serve((await bench.startObeying()).pid);
    await expect(names(page)).toHaveCount(2);
    server.kill();
    await expect(page.getByRole("alert")).toContainText("lapse serve does not answer");
    await expect(names(page)).toHaveCount(2);
});
