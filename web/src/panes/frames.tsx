// The kept frames as stacked bars. A click or an arrow key picks one for the other panes.
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Frames } from "../data/documents";
import { briefName } from "../data/names";
import { labelOfProcess } from "../data/scopes";
import { count, mark, roundStep } from "../quantity";
import { NO_MOMENT } from "../selection";
import { type Pane, type View, fillOf, framesOfMoment } from "../view";
import { Choice, type Fact, Swatch, Tip, ZoneButton } from "../widgets/parts";
import { type Size, startDrawing, useSize } from "../widgets/size";

const AXIS_WIDTH = 56;
const HEADROOM = 10;
const WIDEST_BAR = 28;
/** A frame that is this many times the usual is cut off, so that it does not flatten the rest. */
const TALLEST_BAR = 3;

function barWidth(frames: Frames, size: Size): number {
    return Math.min((size.width - AXIS_WIDTH) / frames.lengths.length, WIDEST_BAR);
}

/** Threads work side by side, so a frame's stack can be taller than its length. */
function heightsOf({ stacks, lengths }: Frames): number[] {
    return stacks.map((stack, i) =>
        Math.max(
            lengths[i],
            stack.reduce((a, b) => a + b, 0),
        ),
    );
}

function draw(context: CanvasRenderingContext2D, size: Size, view: View, frames: Frames) {
    const { theme } = view;
    const heights = heightsOf(frames);
    const sorted = [...heights].sort((a, b) => a - b);
    const usual = sorted[Math.floor(sorted.length * 0.9)];
    const top = Math.min(sorted[sorted.length - 1], TALLEST_BAR * usual || Infinity) || 1;
    const yOf = (value: number) =>
        Math.round(size.height - ((size.height - HEADROOM) * Math.min(value, top)) / top);
    const bar = barWidth(frames, size);
    const xOf = (i: number) => Math.round(AXIS_WIDTH + i * bar);
    const widthOf = (i: number) => Math.max(xOf(i + 1) - xOf(i) - (bar > 4 ? 1 : 0), 1);

    const step = roundStep(top / 3);
    context.textAlign = "right";
    for (let value = step; value <= top; value += step) {
        context.fillStyle = theme.line;
        context.fillRect(AXIS_WIDTH, yOf(value), size.width, 1);
        context.fillStyle = theme.muted;
        context.fillText(mark(value, step, view.measure.scale), AXIS_WIDTH - 6, yOf(value));
    }
    const filled = heights.map(() => 0);
    [...frames.zones.map((zone) => fillOf(view, zone)), theme.plain].forEach((fill, layer) => {
        const isDimmed = view.zone && frames.zones.includes(view.zone.id);
        context.globalAlpha = isDimmed && frames.zones[layer] !== view.zone?.id ? 0.4 : 1;
        context.fillStyle = fill;
        frames.stacks.forEach((stack, i) => {
            const bottom = yOf(filled[i]);
            filled[i] += stack[layer];
            context.fillRect(xOf(i), yOf(filled[i]), widthOf(i), bottom - yOf(filled[i]));
        });
    });
    context.globalAlpha = 1;
    // A line shows the frame's length where the stack does not, and a dot that it is cut off.
    context.fillStyle = theme.text;
    frames.lengths.forEach((length, i) => {
        if (Math.abs(yOf(length) - yOf(filled[i])) > 1)
            context.fillRect(xOf(i), yOf(length), widthOf(i), 1);
        if (heights[i] > top) context.fillRect(xOf(i) + widthOf(i) / 2 - 2, HEADROOM - 7, 4, 4);
    });
    const picked = framesOfMoment(view)?.map((frame) => frame - frames.first);
    if (!picked) return;
    const [left, right] = [xOf(picked[0]), xOf(picked[1]) + widthOf(picked[1])];
    context.strokeStyle = theme.accent;
    context.lineWidth = 2;
    context.strokeRect(left - 1, 1, right - left + 2, size.height - 2);
}

function describe(view: View, frames: Frames, i: number) {
    const layers = frames.stacks[i].map((self, layer): Fact => {
        const name = layer < frames.zones.length ? view.zones[frames.zones[layer]].label : "others";
        return [briefName(name), self > 0 ? view.cost(self) : ""];
    });
    const title = `Frame ${count(frames.first + i)}: ${view.cost(frames.lengths[i])}`;
    return { title, facts: layers.reverse() };
}

function FrameSets({ view: { frameSets, frameSet, select } }: Pane) {
    if (frameSets.length < 2) return frameSet?.name ? <span>{frameSet.name}</span> : null;
    return (
        <Choice
            name="Set of frames"
            choices={frameSets.map(({ name }) => ({ key: name, label: name || "LAPSE_FRAME" }))}
            value={frameSet?.name ?? ""}
            onChange={(frames) => select({ ...NO_MOMENT, frames })}
        />
    );
}

export function FramesPane({ view, frames }: Pane & { frames: Frames }) {
    const box = useRef<HTMLDivElement>(null);
    const canvas = useRef<HTMLCanvasElement>(null);
    const size = useSize(box);
    const [pointer, setPointer] = useState<MouseEvent>();
    /** Where the keys have led, while that frame's figures are on their way. */
    const wanted = useRef<number>();
    const { lengths, first } = frames;
    const slowest = lengths.indexOf(Math.max(...lengths));
    const newest = lengths.length - 1;
    const moment = framesOfMoment(view);
    const picked = moment && moment[0] - first;

    useLayoutEffect(() => {
        const context = startDrawing(canvas.current, size, view.theme.font);
        if (context) draw(context, size, view, frames);
    }, [view, size]);

    useLayoutEffect(() => {
        if (wanted.current === picked) wanted.current = undefined;
    });

    function pick(i: number | undefined) {
        const frame = i === undefined ? "" : String(first + Math.max(0, Math.min(i, newest)));
        view.select({ ...NO_MOMENT, frame });
    }

    /** Where bars are too thin to aim at, a frame that stands out draws the pointer to it. */
    function frameUnder({ clientX }: MouseEvent): number | undefined {
        const bar = barWidth(frames, size);
        const x = clientX - (box.current?.getBoundingClientRect().left ?? 0) - AXIS_WIDTH;
        const at = Math.floor(x / bar);
        if (at < 0 || at > newest) return undefined;
        const reach = Math.floor(3 / bar);
        const low = Math.max(at - reach, 0);
        const longest = Math.max(...lengths.slice(low, at + reach + 1));
        return longest > 1.25 * lengths[at] ? lengths.indexOf(longest, low) : at;
    }

    function onKeyDown(event: KeyboardEvent) {
        const at = wanted.current ?? picked ?? newest + 1;
        const targets = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: newest };
        if (!(event.key in targets) || event.altKey) return;
        event.preventDefault();
        wanted.current = Math.max(0, Math.min(targets[event.key as keyof typeof targets], newest));
        pick(wanted.current);
    }

    const hovered = pointer && frameUnder(pointer);
    const mean = lengths.reduce((a, b) => a + b) / lengths.length;
    const status =
        picked === undefined
            ? `${count(first)} to ${count(first + newest)}, mean ${view.cost(mean)}`
            : moment && moment[1] > moment[0]
              ? `Frames ${count(moment[0])} to ${count(moment[1])}`
              : describe(view, frames, picked).title;
    return (
        <section class="card frames" aria-label="Frames">
            <header>
                <h2>Frames</h2>
                <FrameSets view={view} />
                <span class={picked === undefined ? "muted" : "picked"}>{status}</span>
                {view.overview.processes.length > 1 && (
                    <span class="muted">
                        of {labelOfProcess(view.overview.processes[frames.process])}
                    </span>
                )}
                {view.slowCall && !moment && <span>The slow call lies outside these frames.</span>}
                <span class="spacer" />
                {(moment ?? view.slowCall) && (
                    <button onClick={() => pick(undefined)}>Whole run</button>
                )}
                <button onClick={() => pick(slowest)}>
                    Slowest: {view.cost(lengths[slowest])}
                </button>
            </header>
            <div
                class="bars"
                ref={box}
                role="slider"
                aria-label="Frame"
                aria-valuemin={first}
                aria-valuemax={first + newest}
                aria-valuenow={first + (picked ?? newest)}
                aria-valuetext={status}
                tabIndex={0}
                onKeyDown={onKeyDown}
                onBlur={() => (wanted.current = undefined)}
                onClick={(event) => {
                    wanted.current = undefined;
                    pick(frameUnder(event));
                }}
                onPointerMove={setPointer}
                onPointerLeave={() => setPointer(undefined)}
            >
                <canvas ref={canvas} />
            </div>
            <div class="legend">
                {frames.zones.map((zone) => (
                    <ZoneButton view={view} zone={view.zones[zone]} />
                ))}
                {frames.stacks.some((stack) => stack[frames.zones.length] > 0) && (
                    <span class="zone muted">
                        <Swatch colour={view.theme.plain} />
                        others
                    </span>
                )}
            </div>
            {pointer && hovered !== undefined && (
                <Tip x={pointer.clientX} y={pointer.clientY} {...describe(view, frames, hovered)} />
            )}
        </section>
    );
}
