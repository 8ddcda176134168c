// Finer windows of a trace, of which the page first gets only a coarse picture. They are fetched as
// the view moves, and until one has come a coarser one is drawn.
import { fetchBytes, isOneFile } from "./connection";
import type { Stretch } from "./documents";
import { type Track, decodeTracks } from "./tracks";

const WINDOWS_KEPT = 6;
/** In pixels: the resolution that is asked for, and the coarsest that will do. */
const FINE = 2;
const COARSE = 4;
/** In widths of the view: how far a window reaches beyond it, and how near its end may come. */
const MARGIN = 1;
const SMALLEST_MARGIN = 0.4;

/** What is in view. `scale` is pixels for each unit of time. */
interface Sight {
    from: number;
    to: number;
    scale: number;
}

export class Windows {
    /** Why the last one did not come. */
    fault?: string;
    /** Each has its tracks by their ids, and the newest is first. */
    private held: Map<number, Track>[] = [];
    private isAsking = false;
    private refused?: string;

    constructor(private readonly onChange: () => void) {}

    /** The finest form of that track which covers the view and so much beyond it. */
    finest(whole: Track, { from, to }: Sight, margin = 0): Track {
        const low = Math.max(from - (to - from) * margin, whole.from);
        const high = Math.min(to + (to - from) * margin, whole.to);
        return this.held.reduce((best, held) => {
            const track = held.get(whole.id);
            const covers = track?.window && track.window[0] <= low && track.window[1] >= high;
            return covers && track.resolution < best.resolution ? track : best;
        }, whole);
    }

    /** Whether more would show of that track than the page holds. */
    isCoarse(whole: Track, sight: Sight, margin = 0): boolean {
        const isInView = whole.from <= sight.to && whole.to >= sight.from;
        return isInView && this.finest(whole, sight, margin).resolution * sight.scale > COARSE;
    }

    canRefine(): boolean {
        return !isOneFile && !this.fault;
    }

    /** One is fetched at a time. When it has come, the view is drawn and asks again. */
    want(tracks: Track[], sight: Sight) {
        const coarse = tracks.filter((one) => this.isCoarse(one, sight, SMALLEST_MARGIN));
        if (coarse.length === 0 || this.isAsking || isOneFile) return;
        const [first, last] = [Math.min, Math.max].map((end) => end(...coarse.map(({ id }) => id)));
        const margin = (sight.to - sight.from) * MARGIN;
        const from = Math.max(Math.floor(sight.from - margin), 0);
        const to = Math.ceil(sight.to + margin);
        const resolution = Math.floor(FINE / sight.scale);
        const key = `timeline/0/0/${first}/0;from=${from};to=${to};resolution=${resolution};last=${last}`;
        if (key !== this.refused) void this.fetch(key, [from, to]);
    }

    private async fetch(key: string, window: Stretch) {
        this.isAsking = true;
        try {
            const tracks = decodeTracks(await fetchBytes(key));
            const byId = new Map(tracks.map((one) => [one.id, { ...one, window }]));
            this.held = [byId, ...this.held].slice(0, WINDOWS_KEPT);
            this.fault = this.refused = undefined;
        } catch (fault) {
            this.fault = (fault as Error).message;
            this.refused = key;
        }
        this.isAsking = false;
        this.onChange();
    }
}
