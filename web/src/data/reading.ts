// One reading of the profile, and all that the selection needs of it.
import { count } from "../quantity";
import { type Selection, type Subject, parseRange, subjectOf } from "../selection";
import { type Fault, bear, fetchBytes, fetchJson, isOneFile } from "./connection";
import type * as Document from "./documents";
import { findLabels, findSlowest } from "./finds";
import { addKeys, addKeysToFinds } from "./keys";
import { type Scopes, holdsThread, listFrameSets, listScopes } from "./scopes";
import { type Track, decodeTracks } from "./tracks";
import { findZone } from "./zones";

/** The calls and messages whose labels a search finds. */
export interface Matches {
    search: string;
    finds: Document.Find[];
    isPending?: boolean;
    fault?: string;
}

/** Everything here describes the same figures. */
export interface Snapshot {
    /** What they were asked for by. */
    subject: Subject;
    /** What of that the profile lacks, in words, and what is shown in its place. */
    lacks: Partial<Subject>;
    overview: Document.Overview;
    zones: Document.Zone[];
    measure: Document.Measure;
    scopes: Scopes;
    /** The moment that the figures are of: a frame, or else 0; a slow call; or a stretch. */
    frame: number;
    slowCall?: Document.SlowCall;
    stretch?: Document.Stretch;
    /** Those that the figures are of. */
    processes: Document.Process[];
    run: Document.Run;
    figures: Document.Figures;
    frameSets: Document.FrameSet[];
    frameSet?: Document.FrameSet;
    frames?: Document.Frames;
    /** The panes can do without these, and `faults` says why any is missing. */
    durations?: Document.Durations;
    tracks?: Track[];
    matches?: Matches;
    isSearchedByServer: boolean;
    slowest?: { zone: number; finds: Document.Find[] };
    changes?: Document.Changes;
    listing?: Document.Listing & { zone: number };
    faults: Fault[];
}

const DOCUMENTS_KEPT = 24;

function describeLacks(subject: Subject, found: Record<keyof Subject, unknown>, measure: string) {
    const words: Subject = {
        measure: `There is no measure “${subject.measure}” here, so this shows ${measure}.`,
        process: `There is no process ${subject.process} here, so this shows all processes.`,
        thread: `There is no thread ${subject.thread} here, so this shows all threads.`,
        frames: `There are no frames named “${subject.frames}” here.`,
        stretch: `That stretch has no figures of ${measure}. This shows the whole run.`,
        frame: `Frame ${count(Number(subject.frame) || 0)} is not kept. This shows the whole run.`,
        slow: "That slow call is not kept. This shows the whole run.",
    };
    const fields = Object.keys(words) as (keyof Subject)[];
    const lacking = fields.filter((field) => subject[field] !== "" && !found[field]);
    return Object.fromEntries(lacking.map((field) => [field, words[field]]));
}

/** In whole units, as the server takes it. */
function parseStretch(text: string): Document.Stretch | undefined {
    const [from, to] = parseRange(text)?.map((edge) => Math.max(Math.round(edge), 0)) ?? [0, 0];
    return from < to && Number.isSafeInteger(to) ? [from, to] : undefined;
}

export class Reading {
    private readonly recent = new Map<string, unknown>();
    private tracks?: Track[];

    private constructor(readonly overview: Document.Overview) {
        addKeys(overview);
    }

    /** If the process with that pid has gone, the server gives its last reading again. */
    static async take(followedPid: number): Promise<Reading> {
        const key = `overview/0/0/${isOneFile ? 0 : followedPid}/0`;
        return new Reading(await fetchJson<Document.Overview>(key));
    }

    async snapshot(selection: Selection): Promise<Snapshot> {
        const { overview } = this;
        const { zones, measures } = overview;
        const subject = subjectOf(selection);
        const asked = measures.find(({ name }) => name === subject.measure);
        const measure = asked ?? measures.filter(({ name }) => name === overview.firstShown)[0];
        const scopes = listScopes(overview, subject.process, subject.thread);
        const { chosen } = scopes;
        const key = (name: string, item = 0) =>
            `${name}/${chosen.first}/${chosen.count}/${item}/${measure.id}`;

        const frameSets = listFrameSets(overview, chosen);
        const askedSet = frameSets.find(({ name }) => name === subject.frames);
        const frameSet = askedSet ?? frameSets.at(0);
        const ofSet = frameSet?.id ? `;frames=${frameSet.id}` : "";
        const frames = measure.hasTracks ? await this.frames(key("frames") + ofSet) : undefined;
        const slowCall = overview.slowCalls.find(
            (call) =>
                measure.hasTracks && call.key === subject.slow && holdsThread(chosen, call.thread),
        );
        const hasFrame = frames?.lengths[Number(subject.frame) - frames.first] !== undefined;
        const frame = hasFrame && !slowCall ? Number(subject.frame) : 0;
        const askedStretch = measure.isTraced ? parseStretch(subject.stretch) : undefined;
        const stretch = frame || slowCall ? undefined : askedStretch;
        const ofMoment = stretch ? `;from=${stretch[0]};to=${stretch[1]}` : frame ? ofSet : "";
        const isOfRun = !frame && !slowCall && !stretch;
        const ofCall = slowCall && overview.threads[slowCall.thread].process;
        const process = ofCall ?? (frame ? frames?.process : chosen.process);
        const isWhole = !frame && !slowCall && chosen.count === overview.threads.length;

        const faults: Fault[] = [];
        const noteFault = (fault: unknown) => {
            faults.push(bear(fault));
            return undefined;
        };
        const hasDurations = measure.hasTracks && isOfRun && selection.zone;
        const zone = findZone(zones, selection.zone)?.id;
        const wantsListing = measure.hasLines && selection.pane === "code" && !stretch;
        // Together, so that the server writes one while another is decoded.
        const [figures, run, durations, tracks, changes, listing] = await Promise.all([
            this.document<Document.Figures>(
                slowCall
                    ? `slow-call/${slowCall.thread}/1/${slowCall.item}/${measure.id}`
                    : key("figures", frame) + ofMoment,
            ),
            this.document<Document.Run>(
                process === undefined || isWhole
                    ? key("run")
                    : `run/0/0/${process + 1}/${measure.id}`,
            ),
            hasDurations
                ? this.document<Document.Durations>(key("durations")).catch(noteFault)
                : undefined,
            selection.pane === "timeline" ? this.timeline().catch(noteFault) : this.tracks,
            selection.pane === "counters"
                ? this.document<{ changes: Document.Changes }>("changes/0/0/0/0").catch(noteFault)
                : undefined,
            wantsListing && zone
                ? this.listing(key("listing", zone), zone).catch(noteFault)
                : undefined,
        ]);
        const showsTracks =
            selection.pane === "timeline" && (measure.hasTracks || measure.isTraced);
        const search = selection.search.trim();
        const held = showsTracks
            ? tracks?.filter(({ thread }) => holdsThread(chosen, thread))
            : undefined;
        // The page looks for single calls itself if it holds them all.
        const isMerged = !!held?.some(({ resolution }) => resolution > 0);
        const exact = isMerged ? undefined : held;
        const isSearchedByServer = isMerged && !isOneFile;
        const matches =
            exact && search
                ? {
                      search,
                      finds: await this.finds(`${key("search")} ${search}`, () =>
                          findLabels(exact, search),
                      ),
                  }
                : undefined;
        const slowest =
            zone && (exact ?? isSearchedByServer)
                ? await this.slowest(key("slowest", zone), zone, exact).catch(noteFault)
                : undefined;
        const found = {
            ...{ ...scopes, measure: asked, frames: askedSet, frame: hasFrame },
            ...{ slow: slowCall, stretch: askedStretch },
        };
        return {
            ...{ subject, overview, zones, measure, scopes, frame, slowCall, stretch },
            ...{ run, figures, frameSets, frameSet, frames, durations, listing, faults },
            ...{ tracks, matches, isSearchedByServer, slowest, changes: changes?.changes },
            lacks: describeLacks(subject, found, measure.name),
            processes: process === undefined ? overview.processes : [overview.processes[process]],
        };
    }

    private async timeline(): Promise<Track[]> {
        return (this.tracks ??= decodeTracks(await fetchBytes("timeline/0/0/0/0")));
    }

    private async slowest(key: string, zone: number, tracks?: Track[]) {
        const ask = async () => (await fetchJson<{ finds: Document.Find[] }>(key)).finds;
        return {
            zone,
            finds: await this.finds(key, tracks ? () => findSlowest(tracks, zone) : ask),
        };
    }

    private finds(key: string, look: () => Document.Find[] | Promise<Document.Find[]>) {
        return this.recall(key, async () => addKeysToFinds(await look(), this.overview));
    }

    private async listing(key: string, zone: number) {
        return { zone, ...(await this.document<Document.Listing>(key)) };
    }

    /** The document is empty if none is kept. */
    private async frames(key: string): Promise<Document.Frames | undefined> {
        const frames = await this.document<Partial<Document.Frames>>(key);
        return frames.lengths ? (frames as Document.Frames) : undefined;
    }

    private document<T>(key: string): Promise<T> {
        return this.recall(key, () => fetchJson<T>(key));
    }

    private async recall<T>(key: string, make: () => Promise<T>): Promise<T> {
        const found = this.recent.has(key) ? (this.recent.get(key) as T) : await make();
        this.recent.delete(key);
        this.recent.set(key, found);
        if (this.recent.size > DOCUMENTS_KEPT) this.recent.delete([...this.recent.keys()][0]);
        return found;
    }
}
