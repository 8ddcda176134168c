// One counter's line, with a stroke for how far it went within each frame.
import { useLayoutEffect, useRef } from "preact/hooks";
import uPlot from "uplot";
import type { Point, Series } from "../data/counters";
import { count, digitsToTellApart, mark, real } from "../quantity";
import { NO_MOMENT } from "../selection";
import type { Theme } from "../theme";
import type { Pane } from "../view";
import { useSize } from "../widgets/size";

const PLOT_HEIGHT = 104;
const NARROWEST_AXIS = 64;
const LETTER_WIDTH = 8;

const finite = (value: number | null) => (value !== null && isFinite(value) ? value : null);

export const isNoNumber = ({ last }: Point) => last !== null && !isFinite(last);

/** The extremes are there only for the axis. */
function dataOf(points: Point[]): uPlot.AlignedData {
    const ends = (["last", "min", "max"] as const).map((end) =>
        points.map((one) => finite(one[end])),
    );
    return [points.map(({ place }) => place), ...ends];
}

/** What the line cannot show: extremes, lone values, and values that are no numbers. */
function drawMarks(plot: uPlot, points: Point[], theme: Theme) {
    const { ctx, bbox } = plot;
    const size = 2 * devicePixelRatio;
    const yOf = (value: number) => plot.valToPos(value, "y", true);
    const isOnLine = (at: number) => finite(points[at]?.last ?? null) !== null;
    points.forEach((point, at) => {
        const x = plot.valToPos(point.place, "x", true) - size / 2;
        const isAlone = isOnLine(at) && !isOnLine(at - 1) && !isOnLine(at + 1);
        ctx.fillStyle = theme.accent;
        if ((point.min < point.max || isAlone) && isFinite(point.max - point.min))
            ctx.fillRect(
                x,
                yOf(point.max) - size / 2,
                size,
                yOf(point.min) - yOf(point.max) + size,
            );
        ctx.fillStyle = theme.worse;
        if (isNoNumber(point)) ctx.fillRect(x, bbox.top, size, bbox.height);
    });
}

interface Props extends Pane, Series {
    /** The picked frame, or 0. */
    frame: number;
    onHover: (at: number | undefined) => void;
}

export function Plot({ view, points, by, frame, onHover }: Props) {
    const isByFrame = by === "frame";
    const box = useRef<HTMLDivElement>(null);
    const plot = useRef<uPlot>();
    const latest = useRef(points);
    const { width } = useSize(box);
    const { theme } = view;
    latest.current = points;
    useLayoutEffect(() => {
        if (!box.current || width === 0) return;
        const axis = { stroke: theme.muted, font: theme.font, ticks: { show: false }, gap: 4 };
        const place = (value: number, step: number) =>
            ({
                frame: Number.isInteger(value) ? count(value) : "",
                change: mark(value, step, view.overview.clock.scale),
                reading: `${value} s`,
            })[by];
        const hidden = { paths: () => null, points: { show: false } };
        const options: uPlot.Options = {
            width,
            height: PLOT_HEIGHT,
            padding: [8, 16, 0, 0],
            legend: { show: false },
            cursor: {
                y: false,
                drag: { x: false, y: false },
                points: { size: (_, series) => (series === 1 ? 6 : 0) },
                sync: { key: by },
            },
            scales: { x: { time: false } },
            axes: [
                {
                    ...axis,
                    size: 22,
                    space: 90,
                    grid: { show: false },
                    values: (_, at) => at.map((one) => place(one, at[1] - at[0] || 1)),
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
                    values: (_, marks) => marks.map((one) => real(one, digitsToTellApart(marks))),
                },
            ],
            series: [
                {},
                { stroke: theme.accent, width: 1.5, points: { show: false } },
                hidden,
                { ...hidden },
            ],
            hooks: {
                setCursor: [({ cursor }) => onHover(cursor.idx ?? undefined)],
                draw: [
                    (drawn) => {
                        drawMarks(drawn, latest.current, theme);
                        if (frame === 0) return;
                        drawn.ctx.fillStyle = theme.text;
                        const x = Math.round(drawn.valToPos(frame, "x", true));
                        drawn.ctx.fillRect(x, drawn.bbox.top, devicePixelRatio, drawn.bbox.height);
                    },
                ],
            },
        };
        const made = (plot.current = new uPlot(options, dataOf(points), box.current));
        return () => made.destroy();
    }, [width, theme, frame, by]);
    useLayoutEffect(() => plot.current?.setData(dataOf(points)), [points]);

    function pick() {
        const at = plot.current?.cursor.idx;
        if (isByFrame && at != null) view.select({ ...NO_MOMENT, frame: String(points[at].place) });
    }
    return <div class="plot" ref={box} onClick={pick} />;
}
