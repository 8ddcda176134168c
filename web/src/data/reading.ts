// One reading of the profile, and all that the selection needs of it.
import { count } from "../quantity";
import { type Selection, type Subject, subjectOf } from "../selection";
import { type Fault, bear, fetchBytes, fetchJson } from "./connection";
import type * as Document from "./documents";
import { addKeys } from "./keys";
import { type Scopes, holdsThread, listScopes } from "./scopes";
import { type Track, decodeTracks } from "./tracks";
import { findZone } from "./zones";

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
    /** The moment that the figures are of: a frame, or else 0; or a slow call. */
    frame: number;
    slowCall?: Document.SlowCall;
    /** Those that the figures are of. */
    processes: Document.Process[];
    run: Document.Run;
    figures: Document.Figures;
    frames?: Document.Frames;
    /** The panes can do without these, and `faults` says why any is missing. */
    durations?: Document.Durations;
    tracks?: Track[];
    listing?: Document.Listing & { zone: number };
    faults: Fault[];
}

const DOCUMENTS_KEPT = 24;

function describeLacks(subject: Subject, found: Record<keyof Subject, unknown>, measure: string) {
    const words: Subject = {
        measure: `There is no measure “${subject.measure}” here, so this shows ${measure}.`,
        process: `There is no process ${subject.process} here, so this shows all processes.`,
        thread: `There is no thread ${subject.thread} here, so this shows all threads.`,
        frame: `Frame ${count(Number(subject.frame) || 0)} is not kept. This shows the whole run.`,
        slow: "That slow call is not kept. This shows the whole run.",
    };
    const fields = Object.keys(words) as (keyof Subject)[];
    const lacking = fields.filter((field) => subject[field] !== "" && !found[field]);
    return Object.fromEntries(lacking.map((field) => [field, words[field]]));
}

export class Reading {
    private readonly recent = new Map<string, unknown>();
    private tracks?: Track[];

    private constructor(readonly overview: Document.Overview) {
        addKeys(overview);
    }

    /** If the process with that pid has gone, the server gives its last reading again. */
    static async take(followedPid: number): Promise<Reading> {
        return new Reading(await fetchJson<Document.Overview>(`overview/0/0/${followedPid}/0`));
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

        const frames = measure.hasTracks ? await this.frames(key("frames")) : undefined;
        const slowCall = overview.slowCalls.find(
            (call) =>
                measure.hasTracks && call.key === subject.slow && holdsThread(chosen, call.thread),
        );
        const hasFrame = frames?.lengths[Number(subject.frame) - frames.first] !== undefined;
        const frame = hasFrame && !slowCall ? Number(subject.frame) : 0;
        const ofCall = slowCall && overview.threads[slowCall.thread].process;
        const process = ofCall ?? (frame ? frames?.process : chosen.process);
        const isWhole = !frame && !slowCall && chosen.count === overview.threads.length;

        const faults: Fault[] = [];
        const noteFault = (fault: unknown) => {
            faults.push(bear(fault));
            return undefined;
        };
        const hasDurations = measure.hasTracks && !frame && !slowCall && selection.zone;
        const wantsListing = measure.hasLines && selection.pane === "code";
        const zone = wantsListing ? findZone(zones, selection.zone)?.id : undefined;
        // Together, so that the server writes one while another is decoded.
        const [figures, run, durations, tracks, listing] = await Promise.all([
            this.document<Document.Figures>(
                slowCall
                    ? `slow-call/${slowCall.thread}/1/${slowCall.item}/${measure.id}`
                    : key("figures", frame),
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
            zone ? this.listing(key("listing", zone), zone).catch(noteFault) : undefined,
        ]);
        const found = { ...scopes, measure: asked, frame: hasFrame, slow: slowCall };
        return {
            ...{ subject, overview, zones, measure, scopes, frame, slowCall },
            ...{ run, figures, frames, durations, tracks, listing, faults },
            lacks: describeLacks(subject, found, measure.name),
            processes: process === undefined ? overview.processes : [overview.processes[process]],
        };
    }

    private async timeline(): Promise<Track[]> {
        return (this.tracks ??= decodeTracks(await fetchBytes("timeline/0/0/0/0")));
    }

    private async listing(key: string, zone: number) {
        return { zone, ...(await this.document<Document.Listing>(key)) };
    }

    /** The document is empty if none is kept. */
    private async frames(key: string): Promise<Document.Frames | undefined> {
        const frames = await this.document<Partial<Document.Frames>>(key);
        return frames.lengths ? (frames as Document.Frames) : undefined;
    }

    private async document<T>(key: string): Promise<T> {
        const found = this.recent.has(key) ? (this.recent.get(key) as T) : await fetchJson<T>(key);
        this.recent.delete(key);
        this.recent.set(key, found);
        if (this.recent.size > DOCUMENTS_KEPT) this.recent.delete([...this.recent.keys()][0]);
        return found;
    }
}
