// The folded format, in the picture that flamegraph.pl draws.
import process from "node:process";
import test from "node:test";
import { PROFILES, addUp, assertSameFigures, consume } from "./support.js";

const FLAMEGRAPH = process.env.FLAMEGRAPH ?? "/usr/share/perl5/Devel/NYTProf/flamegraph.pl";
const BOX = /<title>([^<]*) \(([\d,]+) samples, [^<]*<\/title><rect x="([\d.]+)" y="([\d.]+)"/g;

/** It is so wide that the narrowest box has a place of its own. */
function drawnTree(file) {
    const picture = consume(["perl", FLAMEGRAPH, "--minwidth=0", "--width=1000000000", file]);
    const boxes = [...picture.matchAll(BOX)].map(([, name, total, x, y]) => {
        return { name, total: Number(total.replaceAll(",", "")), x: +x, y: +y, children: [] };
    });
    const below = [];
    for (const box of boxes.sort((a, b) => a.x - b.x || b.y - a.y)) {
        while (below.length > 0 && below.at(-1).y <= box.y) below.pop();
        below.at(-1)?.children.push(box);
        below.push(box);
    }
    return below[0].children;
}

for (const [title, make] of Object.entries(PROFILES)) {
    test(title, () => {
        const profile = make();
        const rows = addUp(drawnTree(profile.exported("folded")));
        assertSameFigures(rows, profile.report().zones, ["self", "total"]);
    });
}
