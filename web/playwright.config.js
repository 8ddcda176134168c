import { env } from "node:process";
import { findProgram, launchOptions, viewport } from "./tests/browser.js";

export default {
    testDir: "tests",
    reporter: "list",
    workers: 2,
    fullyParallel: true,
    timeout: 90_000,
    expect: { timeout: Number(env.PATIENCE_MS ?? 20_000) },
    use: { viewport },
    projects: [
        {
            name: "chromium",
            use: {
                reuseContext: true,
                // The shell is the same engine without the browser around it, and twice as quick.
                launchOptions: {
                    ...launchOptions,
                    executablePath: findProgram("chromium-headless-shell", "chromium"),
                },
            },
        },
        {
            name: "firefox",
            // Its driver is slow, and can neither double click nor pretend that the system is dark.
            grep: /@main/,
            // One test that opens an export is enough.
            grepInvert: /openExport/,
            use: {
                browserName: "firefox",
                // The system's own, through WebDriver BiDi. From 1.65, Playwright needs one newer than the ESR.
                channel: "moz-firefox",
                launchOptions: { executablePath: findProgram("firefox-esr") },
            },
        },
    ],
};
