// What the address calls zones, threads and calls. A key outlasts a new reading, unlike an index.
import type { Find, Overview } from "./documents";

/** The first of equal ones keeps its key. */
export function makeKeysUnique(items: { key: string }[]) {
    const uses = new Map<string, number>();
    for (const item of items) {
        const count = (uses.get(item.key) ?? 0) + 1;
        uses.set(item.key, count);
        if (count > 1) item.key = `${item.key} ~${count}`;
    }
}

export function addKeysToFinds(finds: Find[], { threads }: Overview): Find[] {
    for (const find of finds)
        find.key = `${threads[find.thread].key}-${find.from}-${find.isMessage ? "m" : find.depth}`;
    makeKeysUnique(finds);
    return finds;
}

/** It also puts the slowest call first. */
export function addKeys({ zones, slowCalls, threads, isLive }: Overview) {
    // A label changes when a namesake first runs, while the order of namesakes stays.
    for (const zone of zones) zone.key = (isLive ? zone.name : undefined) ?? zone.label;
    const named = zones.slice(1);
    makeKeysUnique([false, true].flatMap((is) => named.filter((zone) => !!zone.isSpare === is)));
    slowCalls.sort((a, b) => b.length - a.length || a.from - b.from);
    // Its length in ticks is all that stays the same while the clock's rate is still being measured.
    for (const call of slowCalls) call.key = `${threads[call.thread].key}-${call.ticks}`;
    makeKeysUnique(slowCalls);
}
