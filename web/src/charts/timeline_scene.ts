// The timeline as a scene. Its cost follows the pixels in view, not the number of calls.
import type { Stretch } from "../data/documents";
import { type Track, firstAbove } from "../data/tracks";
import { mark, roundStep } from "../quantity";
import { type View, fillOf, framesOfMoment, stretchOfFrame } from "../view";
import type { Fact } from "../widgets/parts";
import { type Painter, ROW_HEIGHT, type Viewport } from "./painter";
import type { Direction, Range, Scene } from "./scene";

const AXIS_HEIGHT = 22;
const TITLE_HEIGHT = 24;
const MARK_SPACING = 110;
/** Calls that are narrower than this are drawn as one, in the colour of the one in the middle. */
const NARROWEST_CALL = 5;
const NARROWEST_FRAME = 12;
const HATCH_SPACING = 9;

interface Call {
    track: number;
    depth: number;
    at: number;
}

export function gapsOf({ overview }: View, { thread }: Track): Stretch[] {
    return overview.processes[overview.threads[thread].process].timelineGaps;
}

const depthOf = (track: Track) => track.rows.length - 1;

export class TimelineScene implements Scene<Call> {
    readonly extent: Range;
    readonly height: number;
    readonly heading = AXIS_HEIGHT;
    readonly subject: Track[];
    /** Of each track's first row. */
    private readonly tops: number[] = [];
    private readonly picked?: Stretch;

    constructor(
        private readonly tracks: Track[],
        private readonly view: View,
    ) {
        this.subject = tracks;
        this.picked = framesOfMoment(view);
        let y = AXIS_HEIGHT;
        for (const track of tracks) {
            this.tops.push(y + TITLE_HEIGHT);
            y += TITLE_HEIGHT + depthOf(track) * ROW_HEIGHT;
        }
        // With a picked frame in it, so that the view never slides to other frames' calls.
        const [start, end] = (tracks[0].slowCall ? undefined : stretchOfFrame(view)) ?? [
            Infinity,
            0,
        ];
        const from = tracks.reduce((first, track) => Math.min(first, track.from), start);
        const to = tracks.reduce((last, track) => Math.max(last, track.to), end);
        this.extent = [from, Math.max(to, from + 1)];
        this.height = y;
    }

    draw(painter: Painter, viewport: Viewport) {
        const { top, height } = viewport;
        const titled: number[] = [];
        this.drawFrameEdges(painter.context, viewport);
        this.tracks.forEach((track, index) => {
            const y = this.tops[index];
            if (y - TITLE_HEIGHT > top + height || y + depthOf(track) * ROW_HEIGHT < top) return;
            this.drawTitle(painter.context, track, y - top, viewport);
            titled.push(index);
            const last = Math.min(depthOf(track), (top + height - y) / ROW_HEIGHT);
            for (let depth = Math.max(0, Math.floor((top - y) / ROW_HEIGHT)); depth < last; depth++)
                this.drawRow(painter, track, depth, y + depth * ROW_HEIGHT, viewport);
        });
        painter.flush();
        for (const index of titled)
            this.drawGaps(painter.context, this.tracks[index], this.tops[index] - top, viewport);
        this.drawAxis(painter.context, viewport);
    }

    itemAt(position: number, y: number, { scale }: Viewport): Call | undefined {
        const track = firstAbove(this.tops, y, 0, this.tops.length) - 1;
        const depth = Math.floor((y - this.tops[track]) / ROW_HEIGHT);
        if (track < 0 || depth >= depthOf(this.tracks[track])) return undefined;
        const call = this.nearest(track, depth, position);
        return this.distance(call, position) * scale <= NARROWEST_CALL ? call : undefined;
    }

    /** Not a call of which only a sliver is in view. */
    firstItem({ from, to }: Viewport) {
        return this.nearest(0, 0, from + (to - from) / 100);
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

    find(isWanted: (zone: number) => boolean, viewport?: Viewport): Call | undefined {
        const { from = -Infinity, to = Infinity } = viewport ?? {};
        let best: Call | undefined;
        let longest = -1;
        this.tracks.forEach(({ starts, ends, zones, rows }, track) => {
            for (let at = 0, depth = 0; at < zones.length; at++) {
                while (at >= rows[depth + 1]) depth++;
                const isLonger = ends[at] - starts[at] > longest;
                if (!isLonger || !isWanted(zones[at]) || ends[at] < from || starts[at] > to)
                    continue;
                longest = ends[at] - starts[at];
                best = { track, depth, at };
            }
        });
        return best ?? (viewport && this.find(isWanted));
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
        const hasGap = gapsOf(this.view, track).some(
            ([from, to]) => from < viewport.to && to > viewport.from,
        );
        const title = [
            label,
            missing > 1 && "calls in the shaded part were not kept",
            hasGap && "the timeline was off in the hatched part",
        ];
        context.fillStyle = theme.band;
        if (missing > 1)
            context.fillRect(0, y, Math.min(missing, viewport.width), depthOf(track) * ROW_HEIGHT);
        context.fillStyle = theme.muted;
        context.fillText(title.filter(Boolean).join("  ·  "), 4, y - TITLE_HEIGHT / 2 + 2);
    }

    /** Over the calls, because one that ended after a gap reaches back across it. */
    private drawGaps(
        context: CanvasRenderingContext2D,
        track: Track,
        y: number,
        viewport: Viewport,
    ) {
        const height = depthOf(track) * ROW_HEIGHT;
        for (const gap of gapsOf(this.view, track)) {
            const [left, right] = gap.map((time) =>
                Math.max(0, Math.min((time - viewport.from) * viewport.scale, viewport.width)),
            );
            context.save();
            context.beginPath();
            context.rect(left, y, right - left, height);
            context.clip();
            context.beginPath();
            for (let x = left - height; x < right; x += HATCH_SPACING) {
                context.moveTo(x, y + height);
                context.lineTo(x + height, y);
            }
            context.strokeStyle = this.view.theme.muted;
            context.globalAlpha = 0.45;
            context.stroke();
            context.restore();
        }
    }

    private drawFrameEdges(context: CanvasRenderingContext2D, { from, scale, height }: Viewport) {
        const { frames, theme } = this.view;
        const [first, last] = this.picked ?? [0, 0];
        frames?.lengths.forEach((length, i) => {
            const isPicked = frames.first + i >= first && frames.first + i <= last;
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
