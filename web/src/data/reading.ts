// One reading of the profile, and all that the selection needs of it.
import type { Selection } from "../selection";
import { fetchDocument } from "./connection";
import type { Before, Durations, Figures, Frames, Name, Overview } from "./documents";
import { type Scopes, listScopes } from "./scopes";
import { type Track, decodeTracks } from "./tracks";
import { type Zone, listZones } from "./zones";

export interface Snapshot {
    overview: Overview;
    zones: Zone[];
    scopes: Scopes;
    figures: Figures;
    frames: Frames | null;
    /** The frame that the figures are of, or 0 for the whole run. */
    frame: number;
    /** The frame that was asked for in vain, or 0. */
    missingFrame: number;
    /** With the zone numbers of `zones`. Only the whole run of all threads is compared. */
    before?: Figures;
    durations?: Durations;
    tracks?: Track[];
}

const NO_SCOPE = "0/0/0";
const DOCUMENTS_KEPT = 16;

async function fetchJson<T>(key: string): Promise<T> {
    return (await (await fetchDocument(key)).json()) as T;
}

async function fetchTracks(): Promise<Track[]> {
    return decodeTracks(await (await fetchDocument(`timeline/${NO_SCOPE}`)).arrayBuffer());
}

/** Zones that have vanished join `names`. */
function renumber(before: Before, names: Name[]): Figures {
    const ids = [0, ...before.matches.map((match, i) => match ?? names.push(before.names[i]))];
    return {
        ...before,
        zones: { ...before.zones, zone: before.zones.zone.map((zone) => ids[zone]) },
        paths: { ...before.paths, zone: before.paths.zone.map((zone) => ids[zone]) },
        edges: [],
    };
}

export class Reading {
    private readonly recent = new Map<string, unknown>();
    private tracks?: Track[];

    private constructor(
        readonly overview: Overview,
        private readonly zones: Zone[],
        private readonly before?: Figures,
    ) {}

    static async take(): Promise<Reading> {
        const overview = await fetchJson<Overview>(`overview/${NO_SCOPE}`);
        const names = [...overview.names];
        const before = overview.hasBefore
            ? renumber(await fetchJson<Before>(`before/${NO_SCOPE}`), names)
            : undefined;
        return new Reading(overview, listZones(names), before);
    }

    async snapshot(selection: Selection): Promise<Snapshot> {
        const { overview, zones } = this;
        const scopes = listScopes(overview, selection.process, selection.thread);
        const threads = `${scopes.chosen.first}/${scopes.chosen.count}`;
        const frames = await this.document<Frames | null>(`frames/${threads}/0`);
        const wanted = Number(selection.frame);
        const frame = frames?.lengths[wanted - frames.first] === undefined ? 0 : wanted;
        // Together, so that the server writes one while another is decoded.
        const [figures, durations, tracks] = await Promise.all([
            this.document<Figures>(`figures/${threads}/${frame}`),
            selection.zone ? this.document<Durations>(`durations/${threads}/0`) : undefined,
            this.tracks ?? (selection.pane === "timeline" ? fetchTracks() : undefined),
        ]);
        this.tracks = tracks;
        const before = scopes.isAll && frame === 0 ? this.before : undefined;
        const missingFrame = frame === 0 ? wanted || 0 : 0;
        return {
            overview,
            zones,
            scopes,
            figures,
            frames,
            frame,
            missingFrame,
            before,
            durations,
            tracks,
        };
    }

    private async document<T>(key: string): Promise<T> {
        const found = this.recent.has(key) ? (this.recent.get(key) as T) : await fetchJson<T>(key);
        this.recent.delete(key);
        this.recent.set(key, found);
        if (this.recent.size > DOCUMENTS_KEPT) this.recent.delete([...this.recent.keys()][0]);
        return found;
    }
}
