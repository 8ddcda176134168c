// Keeps a snapshot in step with the selection, and with a live process.
import { useEffect, useMemo, useState } from "preact/hooks";
import { type Select, type Selection, WHOLE_RUN, isPaused, subjectOf } from "../selection";
import { recall, remember } from "../stored";
import { Fault, type Order, bear, fetchJson, sendOrder } from "./connection";
import type { ProcessState } from "./documents";
import { Reading, type Snapshot } from "./reading";

const SHORTEST_WAIT_MS = 500;
/** A large profile is read less often, so that the watched program keeps its cores. */
const WAIT_FOR_EACH_MS_OF_WORK = 4;
const SHORTEST_STALL_MS = 1500;

export interface Loaded {
    snapshot?: Snapshot;
    /** Of the processes now, while the snapshot is held at an earlier reading. */
    states?: ProcessState[];
    isStalled?: boolean;
    /** Why the last attempt failed. */
    fault?: Fault;
    /** What became of the user's last wish, if it was not met. */
    remark?: string;
}

const hasSameSubject = (a: Selection, b: Selection) =>
    JSON.stringify(subjectOf(a)) === JSON.stringify(subjectOf(b));

/** One job runs at a time, because the server's documents are of the last reading that was taken. */
class Loader {
    private reading?: Reading;
    private loaded: Loaded = {};
    private queue = Promise.resolve();
    private timer?: number;
    private isWaiting = false;
    /** The selection that the snapshot was made for. */
    private shown?: Selection;
    private isGoingBack = false;
    /** The last two refreshes' times. The shorter is the usual, so that one stall counts for nothing. */
    private workMs = [0, 0];

    constructor(
        private selection: Selection,
        private readonly select: Select,
        private readonly show: (loaded: Loaded) => void,
    ) {}

    follow(selection: Selection) {
        this.selection = selection;
        if (!this.isGoingBack) this.loaded.remark = undefined;
        this.isGoingBack = false;
        if (this.isWaiting) return;
        this.isWaiting = true;
        this.run(() => {
            this.isWaiting = false;
            const { shown, selection: wanted } = this;
            const isBehind = shown && (isPaused(shown) || shown.process !== wanted.process);
            return isBehind && !isPaused(wanted) && this.isFollowing() ? this.refresh() : undefined;
        });
    }

    order = (order: Order) => {
        this.run(async () => {
            await sendOrder(order).catch((fault: unknown) => {
                this.loaded.remark = `The process was not told. ${(fault as Error).message}`;
            });
            await (order === "clear" ? this.takeReading() : this.refresh());
        });
    };

    private isFollowing(): boolean {
        const overview = this.reading?.overview;
        const isRunning = overview?.processes.some(({ state }) => state === "running");
        return !!overview?.isLive && (overview.isOfAll || !!isRunning);
    }

    private async takeReading() {
        const { process, thread } = this.selection;
        // The address does not say whose a thread is, and a reloaded page has no snapshot to ask.
        const ofThread = thread ? recall("sessionStorage", "process") : undefined;
        this.reading = await Reading.take(parseInt(process || (ofThread ?? "")) || 0);
        this.loaded.states = undefined;
        return this.reading;
    }

    private async refresh() {
        if (!document.hidden && !isPaused(this.selection)) return void (await this.takeReading());
        const now = await fetchJson<{ processes: ProcessState[] }>("states/0/0/0/0");
        this.loaded.states = now.processes;
    }

    /** Without a new reading, the selection is still followed in the last one. */
    private async load(
        prepare: () => Promise<void> | undefined,
    ): Promise<{ snapshot: Snapshot; fault?: Fault }> {
        try {
            const fault = await prepare()?.then(() => undefined, bear);
            const snapshot = await this.snapshotOf(this.reading ?? (await this.takeReading()));
            return { snapshot, fault };
        } catch (fault) {
            if (!(fault instanceof Fault) || fault.kind !== "stale") throw fault;
            if (isPaused(this.selection)) this.loaded.remark = fault.message;
            return { snapshot: await this.snapshotOf(await this.takeReading()) };
        }
    }

    /** If the wanted figures cannot be had, the address goes back to those that are shown. */
    private async snapshotOf(reading: Reading): Promise<Snapshot> {
        const wanted = this.selection;
        try {
            const snapshot = await reading.snapshot(wanted);
            const { overview, scopes } = snapshot;
            remember(
                "sessionStorage",
                "process",
                overview.processes[scopes.chosen.process ?? -1]?.key,
            );
            this.shown = wanted;
            return snapshot;
        } catch (fault) {
            const shown = this.shown ?? { ...wanted, ...WHOLE_RUN };
            const isFinal = fault instanceof Fault && fault.kind !== "stale";
            if (isFinal && wanted === this.selection && !hasSameSubject(wanted, shown)) {
                const cause = fault.kind === "lost" ? "" : ` ${fault.message}`;
                this.loaded.remark = `That choice could not be shown.${cause}`;
                this.isGoingBack = true;
                this.select(shown);
            }
            throw fault;
        }
    }

    private run(prepare: () => Promise<void> | undefined, isRefresh = false) {
        this.queue = this.queue.then(async () => {
            const start = performance.now();
            const patience = Math.max(SHORTEST_STALL_MS, 2 * Math.min(...this.workMs));
            const alarm = setTimeout(() => this.update({ isStalled: true }), patience);
            const wasLost = this.loaded.fault?.kind === "lost" ? this.loaded.fault : undefined;
            try {
                const { snapshot, fault: ofReading } = await this.load(prepare);
                // Figures from the page's own store say nothing of the server.
                const fault =
                    ofReading ?? snapshot.faults.at(0) ?? (isRefresh ? undefined : wasLost);
                this.update({ snapshot, fault, isStalled: false });
            } catch (fault) {
                const known = fault instanceof Fault ? fault : new Fault("refused", String(fault));
                this.update({ fault: known, isStalled: false });
            }
            clearTimeout(alarm);
            if (isRefresh) this.workMs = [this.workMs[1], performance.now() - start];
            this.planRefresh();
        });
    }

    private update(changes: Loaded) {
        this.loaded = { ...this.loaded, ...changes };
        this.show({ ...this.loaded });
    }

    private planRefresh() {
        const isLost = this.loaded.fault?.kind === "lost";
        if (this.timer !== undefined || !(this.isFollowing() || isLost)) return;
        const waitMs = Math.min(...this.workMs) * WAIT_FOR_EACH_MS_OF_WORK;
        this.timer = setTimeout(
            () =>
                this.run(() => {
                    this.timer = undefined;
                    return this.refresh();
                }, true),
            Math.max(waitMs, SHORTEST_WAIT_MS),
        );
    }
}

export function useSnapshot(selection: Selection, select: Select) {
    const [loaded, setLoaded] = useState<Loaded>({});
    const loader = useMemo(() => new Loader(selection, select, setLoaded), []);
    useEffect(() => loader.follow(selection), [selection]);
    return { ...loaded, order: loader.order };
}
