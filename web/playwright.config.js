import { launchOptions, viewport } from "./tests/browser.js";

export default {
    testDir: "tests",
    reporter: "list",
    workers: 1,
    timeout: 90_000,
    expect: { timeout: 20_000 },
    use: { launchOptions, viewport },
};
