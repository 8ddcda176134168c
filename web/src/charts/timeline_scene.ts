// The timeline as a scene. Its cost follows the pixels in view, not the number of calls.
import { type Track, firstAbove } from "../data/tracks";
import { mark, roundStep } from "../quantity";
import { type View, fillOf } from "../view";
import type { Fact } from "../widgets/parts";
import { type Painter, ROW_HEIGHT, type Viewport } from "./painter";
import type { Direction, Range, Scene } from "./scene";

const AXIS_HEIGHT = 22;
const TITLE_HEIGHT = 24;
const MARK_SPACING = 110;
/** Calls that are narrower than this are drawn as one, in the colour of the one in the middle. */
const NARROWEST_CALL = 5;
const NARROWEST_FRAME = 12;

interface Call {
    track: number;
    depth: number;
    at: number;
}

const depthOf = (track: Track) => track.rows.length - 1;

export class TimelineScene implements Scene<Call> {
    readonly extent: Range;
    readonly height: number;
    readonly heading = AXIS_HEIGHT;
    readonly subject: Track[];
    /** Of each track's first row. */
    private readonly tops: number[] = [];

    constructor(
        private readonly tracks: Track[],
        private readonly view: View,
    ) {
        this.subject = tracks;
        let y = AXIS_HEIGHT;
        for (const track of tracks) {
            this.tops.push(y + TITLE_HEIGHT);
            y += TITLE_HEIGHT + depthOf(track) * ROW_HEIGHT;
        }
        const from = tracks.reduce((first, track) => Math.min(first, track.from), Infinity);
        this.extent = [from, tracks.reduce((last, track) => Math.max(last, track.to), from + 1)];
        this.height = y;
    }

    draw(painter: Painter, viewport: Viewport) {
        const { top, height } = viewport;
        this.drawFrameEdges(painter.context, viewport);
        this.tracks.forEach((track, index) => {
            const y = this.tops[index];
            if (y - TITLE_HEIGHT > top + height || y + depthOf(track) * ROW_HEIGHT < top) return;
            this.drawTitle(painter.context, track, y - top, viewport);
            const last = Math.min(depthOf(track), (top + height - y) / ROW_HEIGHT);
            for (let depth = Math.max(0, Math.floor((top - y) / ROW_HEIGHT)); depth < last; depth++)
                this.drawRow(painter, track, depth, y + depth * ROW_HEIGHT, viewport);
        });
        painter.flush();
        this.drawAxis(painter.context, viewport);
    }

    itemAt(position: number, y: number, { scale }: Viewport): Call | undefined {
        const track = firstAbove(this.tops, y, 0, this.tops.length) - 1;
        const depth = Math.floor((y - this.tops[track]) / ROW_HEIGHT);
        if (track < 0 || depth >= depthOf(this.tracks[track])) return undefined;
        const call = this.nearest(track, depth, position);
        return this.distance(call, position) * scale <= NARROWEST_CALL ? call : undefined;
    }

    firstItem({ from }: Viewport) {
        return this.nearest(0, 0, from);
    }

    neighbour({ track, depth, at }: Call, direction: Direction): Call | undefined {
        const { rows, starts, ends } = this.tracks[track];
        if (direction === "left" || direction === "right") {
            const next = at + (direction === "left" ? -1 : 1);
            return next >= rows[depth] && next < rows[depth + 1]
                ? { track, depth, at: next }
                : undefined;
        }
        if (direction === "up" && depth > 0) return this.nearest(track, depth - 1, starts[at]);
        if (direction === "down" && depth + 2 < rows.length) {
            const inner = firstAbove(starts, starts[at] - 1, rows[depth + 1], rows[depth + 2]);
            if (inner < rows[depth + 2] && ends[inner] <= ends[at])
                return { track, depth: depth + 1, at: inner };
        }
        const other = track + (direction === "up" ? -1 : 1);
        return other in this.tracks ? this.nearest(other, 0, starts[at]) : undefined;
    }

    placeOf({ track, depth, at }: Call) {
        const { starts, ends, zones } = this.tracks[track];
        const y = this.tops[track] + depth * ROW_HEIGHT;
        return { from: starts[at], to: ends[at], y, zone: zones[at] };
    }

    describe(call: Call) {
        const { from, to, zone } = this.placeOf(call);
        const { cost, zones, measure } = this.view;
        const facts: Fact[] = [
            [
                this.tracks[call.track].areOpen[call.at] ? "still open after" : "took",
                cost(to - from),
            ],
            ["began at", mark(from, roundStep((to - from) / 10), measure.scale)],
        ];
        return { title: zones[zone].label, facts };
    }

    private distance(call: Call, position: number): number {
        const { from, to } = this.placeOf(call);
        return Math.max(from - position, position - to, 0);
    }

    private nearest(track: number, depth: number, position: number): Call {
        const { rows, ends } = this.tracks[track];
        const at = firstAbove(ends, position, rows[depth], rows[depth + 1] - 1);
        const [before, after] = [Math.max(at - 1, rows[depth]), at].map((candidate) => ({
            track,
            depth,
            at: candidate,
        }));
        return this.distance(before, position) < this.distance(after, position) ? before : after;
    }

    private drawRow(painter: Painter, track: Track, depth: number, y: number, viewport: Viewport) {
        const { starts, ends, zones, rows } = track;
        const end = rows[depth + 1];
        const narrowest = NARROWEST_CALL / viewport.scale;
        let at = firstAbove(ends, viewport.from, rows[depth], end);
        while (at < end && starts[at] < viewport.to) {
            const next = Math.max(firstAbove(ends, starts[at] + narrowest, at, end), at + 1);
            const middle = (starts[at] + ends[next - 1]) / 2;
            const zone = zones[firstAbove(ends, middle, at, next - 1)];
            painter.box(starts[at], ends[next - 1], y, fillOf(this.view, zone), zone);
            at = next;
        }
    }

    private drawTitle(
        context: CanvasRenderingContext2D,
        track: Track,
        y: number,
        viewport: Viewport,
    ) {
        const { theme, overview } = this.view;
        const missing = ((track.keptFrom ?? -Infinity) - viewport.from) * viewport.scale;
        const { label } = overview.threads[track.thread];
        const title = missing > 1 ? `${label}  ·  calls in the shaded part were not kept` : label;
        context.fillStyle = theme.band;
        if (missing > 1)
            context.fillRect(0, y, Math.min(missing, viewport.width), depthOf(track) * ROW_HEIGHT);
        context.fillStyle = theme.muted;
        context.fillText(title, 4, y - TITLE_HEIGHT / 2 + 2);
    }

    private drawFrameEdges(context: CanvasRenderingContext2D, { from, scale, height }: Viewport) {
        const { frames, frame, theme } = this.view;
        frames?.lengths.forEach((length, i) => {
            const isPicked = frames.first + i === frame;
            if (length * scale < NARROWEST_FRAME && !isPicked) return;
            context.fillStyle = isPicked ? theme.accent : theme.line;
            context.fillRect(Math.round((frames.edges[i + 1] - from) * scale) - 1, 0, 1, height);
            if (isPicked)
                context.fillRect(Math.round((frames.edges[i] - from) * scale) - 1, 0, 1, height);
        });
    }

    private drawAxis(context: CanvasRenderingContext2D, { from, to, scale, width }: Viewport) {
        const { theme, measure } = this.view;
        const step = roundStep(MARK_SPACING / scale);
        context.fillStyle = theme.surface;
        context.fillRect(0, 0, width, AXIS_HEIGHT);
        context.fillStyle = theme.line;
        context.fillRect(0, AXIS_HEIGHT - 1, width, 1);
        context.fillStyle = theme.muted;
        for (let i = Math.ceil(from / step); i * step < to; i++) {
            const x = Math.round((i * step - from) * scale);
            context.fillRect(x, AXIS_HEIGHT - 8, 1, 7);
            context.fillText(mark(i * step, step, measure.scale), x + 4, AXIS_HEIGHT / 2);
        }
    }
}
