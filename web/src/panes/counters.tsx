// Counters: by frame where there are frames, and otherwise as a live process is watched.
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import uPlot from "uplot";
import type { Counter, Overview } from "../data/documents";
import { count, real } from "../quantity";
import type { Pane, View } from "../view";
import { useSize } from "../widgets/size";

const PLOT_HEIGHT = 104;
const NARROWEST_AXIS = 64;
const LETTER_WIDTH = 8;
const MOST_SAMPLES = 1024;
const MOST_PLOTS = 64;

type Series = [places: number[], values: (number | null)[]];

const samples = new Map<string, Series>();

function keyOf(overview: Overview, counter: Counter): string {
    return `${overview.processes[counter.process].key} ${counter.name}`;
}

/** Keeps each reading's values, whichever pane is shown. */
export function useCounterSamples(overview: Overview) {
    useMemo(() => {
        const earlier = new Map(samples);
        samples.clear();
        for (const counter of overview.counters) {
            const [places, values] = earlier.get(keyOf(overview, counter)) ?? [[], []];
            samples.set(keyOf(overview, counter), [
                [...places, performance.now() / 1000].slice(-MOST_SAMPLES),
                [...values, counter.last].slice(-MOST_SAMPLES),
            ]);
        }
    }, [overview]);
}

function seriesOf({ overview, frames }: View, counter: Counter): Series | undefined {
    if (frames?.process !== counter.process) return samples.get(keyOf(overview, counter));
    const at = overview.counters
        .filter(({ process }) => process === frames.process)
        .indexOf(counter);
    return [frames.lengths.map((_, i) => frames.first + i), frames.counters.map((row) => row[at])];
}

interface PlotProps extends Pane {
    series: Series;
    isByFrame: boolean;
    onHover: (at: number | undefined) => void;
}

function Plot({ view, series, isByFrame, onHover }: PlotProps) {
    const box = useRef<HTMLDivElement>(null);
    const plot = useRef<uPlot>();
    const { width } = useSize(box);
    const { theme, frame } = view;
    useLayoutEffect(() => {
        if (!box.current || width === 0) return;
        const axis = { stroke: theme.muted, font: theme.font, ticks: { show: false }, gap: 4 };
        const place = (value: number) =>
            !isByFrame ? `${value} s` : Number.isInteger(value) ? count(value) : "";
        const options: uPlot.Options = {
            width,
            height: PLOT_HEIGHT,
            padding: [8, 16, 0, 0],
            legend: { show: false },
            cursor: { y: false, drag: { x: false, y: false }, sync: { key: String(isByFrame) } },
            scales: { x: { time: false } },
            axes: [
                {
                    ...axis,
                    size: 22,
                    space: 90,
                    grid: { show: false },
                    values: (_, at) => at.map(place),
                },
                {
                    ...axis,
                    size: (_, marks: string[] | null) =>
                        Math.max(
                            NARROWEST_AXIS,
                            ...(marks ?? []).map(({ length }) => LETTER_WIDTH * length),
                        ),
                    space: 22,
                    grid: { stroke: theme.line, width: 1 },
                    values: (_, values) =>
                        values.map((value) => real(value, values[1] - values[0])),
                },
            ],
            series: [{}, { stroke: theme.accent, width: 1.5, points: { show: false } }],
            hooks: {
                setCursor: [({ cursor }) => onHover(cursor.idx ?? undefined)],
                draw: [
                    (drawn) => {
                        if (!isByFrame || frame === 0) return;
                        drawn.ctx.fillStyle = theme.text;
                        const x = Math.round(drawn.valToPos(frame, "x", true));
                        drawn.ctx.fillRect(x, drawn.bbox.top, devicePixelRatio, drawn.bbox.height);
                    },
                ],
            },
        };
        const made = (plot.current = new uPlot(options, series, box.current));
        return () => made.destroy();
    }, [width, theme, frame, isByFrame]);
    useLayoutEffect(() => plot.current?.setData(series), [series]);

    function pick() {
        const at = plot.current?.cursor.idx;
        if (isByFrame && at != null) view.select({ frame: String(series[0][at]), range: "" });
    }
    return <div class="plot" ref={box} onClick={pick} />;
}

function CounterRow({ view, counter, hasPlot }: Pane & { counter: Counter; hasPlot: boolean }) {
    const { frames, frame, scopes } = view;
    const [hovered, setHovered] = useState<number>();
    const series = useMemo(() => seriesOf(view, counter), [counter, frames]);
    const isByFrame = frames?.process === counter.process;
    const at = hovered ?? (isByFrame && frame > 0 ? frame - frames.first : undefined);
    const isAtPoint = series !== undefined && at !== undefined && at < series[0].length;
    const spread = (counter.max ?? NaN) - (counter.min ?? NaN);
    return (
        <section class="counter" aria-label={counter.name}>
            <div>
                <h3 title={counter.name}>{counter.name}</h3>
                {scopes.processes.length > 1 && (
                    <p class="muted">{scopes.processes[counter.process].label}</p>
                )}
                <p>
                    <strong>{real(isAtPoint ? series[1][at] : counter.last, spread)}</strong>{" "}
                    {isAtPoint && isByFrame && (
                        <span class="muted">in frame {count(series[0][at])}</span>
                    )}
                </p>
                <p class="muted">
                    from {real(counter.min, spread)} to {real(counter.max, spread)}
                </p>
            </div>
            {hasPlot && series && series[0].length > 1 && (
                <Plot view={view} series={series} isByFrame={isByFrame} onHover={setHovered} />
            )}
        </section>
    );
}

export function CountersPane({ view }: Pane) {
    const { overview, scopes } = view;
    const chosen = scopes.isAll ? undefined : overview.threads.at(scopes.chosen.first)?.process;
    const counters = overview.counters.filter(({ process }) => scopes.isAll || process === chosen);
    if (counters.length === 0)
        return (
            <p class="empty">
                There are no counters here. Watch a value with{" "}
                <code>LAPSE_COUNTER("name", value)</code>.
            </p>
        );
    return (
        <div class="counters">
            {counters.map((counter, i) => (
                <CounterRow
                    key={keyOf(overview, counter)}
                    view={view}
                    counter={counter}
                    hasPlot={i < MOST_PLOTS}
                />
            ))}
        </div>
    );
}
