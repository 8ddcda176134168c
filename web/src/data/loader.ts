// Keeps a snapshot in step with the selection, and with a live process.
import { useEffect, useMemo, useState } from "preact/hooks";
import { type Selection, isPaused } from "../selection";
import { type Order, sendOrder } from "./connection";
import { Reading, type Snapshot } from "./reading";

const SHORTEST_WAIT_MS = 500;
/** A large profile is read less often, so that the watched program keeps its cores. */
const WAIT_FOR_EACH_MS_OF_WORK = 4;

interface Loaded {
    snapshot?: Snapshot;
    fault?: string;
}

/** One job runs at a time, because the server's documents are of the last reading that was taken. */
class Loader {
    private reading?: Reading;
    private loaded: Loaded = {};
    private queue = Promise.resolve();
    private timer?: number;
    private isWaiting = false;

    constructor(
        private selection: Selection,
        private readonly show: (loaded: Loaded) => void,
    ) {}

    follow(selection: Selection) {
        this.selection = selection;
        if (this.isWaiting) return;
        this.isWaiting = true;
        this.run(() => void (this.isWaiting = false));
    }

    order = (order: Order) => {
        this.run(async () => {
            await sendOrder(order);
            this.reading = undefined;
        });
    };

    private run(prepare: () => Promise<void> | void) {
        this.queue = this.queue.then(async () => {
            const start = performance.now();
            try {
                await prepare();
                this.reading ??= await Reading.take();
                this.loaded = { snapshot: await this.reading.snapshot(this.selection) };
            } catch (fault) {
                this.loaded = { ...this.loaded, fault: (fault as Error).message };
            }
            this.show(this.loaded);
            this.planRefresh((performance.now() - start) * WAIT_FOR_EACH_MS_OF_WORK);
        });
    }

    private planRefresh(waitMs: number) {
        if (this.timer !== undefined || !this.loaded.snapshot?.overview.isLive) return;
        this.timer = setTimeout(
            () => {
                this.timer = undefined;
                if (document.hidden || isPaused(this.selection)) this.planRefresh(0);
                else this.run(() => void (this.reading = undefined));
            },
            Math.max(waitMs, SHORTEST_WAIT_MS),
        );
    }
}

export function useSnapshot(selection: Selection): Loaded & { order: (order: Order) => void } {
    const [loaded, setLoaded] = useState<Loaded>({});
    const loader = useMemo(() => new Loader(selection, setLoaded), []);
    useEffect(() => loader.follow(selection), [selection]);
    return { ...loaded, order: loader.order };
}
