import { launchOptions, viewport } from "./tests/browser.js";

export default {
    testDir: "tests",
    reporter: "list",
    workers: 2,
    fullyParallel: true,
    timeout: 90_000,
    expect: { timeout: 20_000 },
    use: { launchOptions, viewport },
};
