// One reading of the profile, and all that the selection needs of it.
import type { Selection } from "../selection";
import { fetchDocument } from "./connection";
import type { Durations, Figures, Frames, Listing, Measure, Overview, Zone } from "./documents";
import { type Scopes, listScopes } from "./scopes";
import { type Track, decodeTracks } from "./tracks";
import { findZone } from "./zones";

export interface Snapshot {
    overview: Overview;
    zones: Zone[];
    measure: Measure;
    scopes: Scopes;
    figures: Figures;
    frames?: Frames;
    /** The frame that the figures are of, or 0 for the whole run. */
    frame: number;
    /** The frame that was asked for in vain, or 0. */
    missingFrame: number;
    durations?: Durations;
    tracks?: Track[];
    listing?: Listing & { zone: number };
}

const NO_SCOPE = "0/0/0/0";
const DOCUMENTS_KEPT = 16;

async function fetchJson<T>(key: string): Promise<T> {
    return (await (await fetchDocument(key)).json()) as T;
}

async function fetchTracks(): Promise<Track[]> {
    return decodeTracks(await (await fetchDocument(`timeline/${NO_SCOPE}`)).arrayBuffer());
}

export class Reading {
    private readonly recent = new Map<string, unknown>();
    private tracks?: Track[];

    private constructor(private readonly overview: Overview) {}

    static async take(): Promise<Reading> {
        return new Reading(await fetchJson<Overview>(`overview/${NO_SCOPE}`));
    }

    async snapshot(selection: Selection): Promise<Snapshot> {
        const { overview } = this;
        const { zones, measures } = overview;
        const measure =
            measures.find(({ name }) => name === selection.measure) ??
            measures.filter(({ name }) => name === overview.firstShown)[0];
        const scopes = listScopes(overview, selection.process, selection.thread);
        const threads = `${scopes.chosen.first}/${scopes.chosen.count}`;
        const frames = measure.hasTracks
            ? await this.frames(`${threads}/0/${measure.id}`)
            : undefined;
        const wanted = Number(selection.frame);
        const frame = frames?.lengths[wanted - frames.first] === undefined ? 0 : wanted;
        const hasDurations = measure.hasTracks && frame === 0 && selection.zone;
        const wantsListing = measure.hasLines && selection.pane === "code";
        const zone = wantsListing ? findZone(zones, selection.zone)?.id : undefined;
        // Together, so that the server writes one while another is decoded.
        const [figures, durations, tracks, listing] = await Promise.all([
            this.document<Figures>(`figures/${threads}/${frame}/${measure.id}`),
            hasDurations
                ? this.document<Durations>(`durations/${threads}/0/${measure.id}`)
                : undefined,
            this.tracks ?? (selection.pane === "timeline" ? fetchTracks() : undefined),
            zone ? this.listing(`${threads}/${zone}/${measure.id}`, zone) : undefined,
        ]);
        this.tracks = tracks;
        const chosen = { measure, scopes, frame, missingFrame: frame === 0 ? wanted || 0 : 0 };
        return { overview, zones, ...chosen, figures, frames, durations, tracks, listing };
    }

    /** The other panes do not depend on it, so a fault is only a note. */
    private async listing(query: string, zone: number) {
        const asNote = (fault: unknown) => ({ notes: [(fault as Error).message] });
        return { zone, ...(await this.document<Listing>(`listing/${query}`).catch(asNote)) };
    }

    /** The document is empty if none is kept. */
    private async frames(query: string): Promise<Frames | undefined> {
        const frames = await this.document<Partial<Frames>>(`frames/${query}`);
        return frames.lengths ? (frames as Frames) : undefined;
    }

    private async document<T>(key: string): Promise<T> {
        const found = this.recent.has(key) ? (this.recent.get(key) as T) : await fetchJson<T>(key);
        this.recent.delete(key);
        this.recent.set(key, found);
        if (this.recent.size > DOCUMENTS_KEPT) this.recent.delete([...this.recent.keys()][0]);
        return found;
    }
}
