// What has happened to the process and the server, and where the figures are not those asked for.
import type { Loaded } from "../data/loader";
import { labelOfProcess } from "../data/scopes";
import { count, plural } from "../quantity";
import { isPaused } from "../selection";
import type { Pane, View } from "../view";

export type Link = Pick<Loaded, "isStalled" | "fault" | "remark">;

const STALLED =
    "lapse serve is slow to answer, or stopped. These figures are the last that it gave.";

export function hasEnded({ overview, states }: View): boolean {
    return overview.isLive && states.length > 0 && states.every(({ state }) => state !== "running");
}

/** The word on the badge. */
export function stateOf(view: View, { isStalled, fault }: Link): string {
    const { overview, selection, states } = view;
    if (!overview.isLive) return states.some(({ state }) => state === "killed") ? "killed" : "";
    if (hasEnded(view)) return "ended";
    if (fault?.kind === "lost") return "disconnected";
    if (isStalled) return "stalled";
    const isOff = states.length > 0 && states.every(({ isRecording }) => !isRecording);
    const words = [isPaused(selection) && "paused", isOff && "not recording"].filter(Boolean);
    return words.join(", ") || (fault ? "not updating" : "live");
}

function describeEnd({ processes, overview }: View): string {
    const [first] = processes;
    const [who, its] =
        processes.length > 1 ? ["Every process", "their"] : [labelOfProcess(first), "its"];
    const end = `${who} has ended${first.signal && processes.length === 1 ? ` by signal ${first.signal}` : ""}.`;
    const asRead = overview.isOfAll ? " that lapse read" : "";
    if (processes.some(({ state }) => state === "running"))
        return `${end} These figures are from before that, and Resume shows ${its} last${asRead}.`;
    return `${end} These are ${its} last figures${asRead}.`;
}

export function Alert({ text }: { text?: string }) {
    return text ? (
        <p class="fault" role="alert">
            {text}
        </p>
    ) : null;
}

export function LinkAlert({ isStalled, fault, remark }: Link) {
    const cause = isStalled ? STALLED : fault?.message;
    const isRepeated = cause !== undefined && remark?.includes(cause);
    return <Alert text={[remark, !isRepeated && cause].filter(Boolean).join(" ")} />;
}

function Lacks({ view: { lacks, selection, zone, select } }: Pane) {
    const all = Object.entries(lacks);
    if (selection.zone && !zone) all.push(["zone", `There is no zone “${selection.zone}” here.`]);
    return all.map(([field, text]) => (
        <p class="notice" role="status">
            {text}{" "}
            <button class="quiet" onClick={() => select({ [field]: "" })}>
                Dismiss
            </button>
        </p>
    ));
}

function Sides({ view: { overview, figures } }: Pane) {
    if (!overview.sides) return null;
    const [before, after] = overview.sides.map(({ source }) => source);
    const [title, margin] = figures.comparison?.words.split("\n") ?? [
        `These figures are of ${after} alone.`,
        `Only the whole run of all threads is compared with ${before}.`,
    ];
    return (
        <p class="notice sides" aria-label="Comparison">
            <strong>{title}</strong> <span class="muted">{margin}</span>
        </p>
    );
}

function Warnings({ view }: Pane) {
    const warnings = view.run.warnings.filter(({ isNote }) => !isNote);
    if (warnings.length === 0 || view.overview.processes.length === 0) return null;
    return (
        <details class="warnings" open={warnings.length <= 2}>
            <summary>{plural(warnings.length, "warning")}</summary>
            <ul>
                {warnings.map(({ text, code, count: times, countsTimes }) => (
                    <li>
                        {text}{" "}
                        <code>
                            {times > 1 && countsTimes ? `${code}, ${count(times)} times` : code}
                        </code>
                    </li>
                ))}
            </ul>
        </details>
    );
}

export function Notices({ view }: Pane) {
    return (
        <>
            {hasEnded(view) && (
                <p class="notice" role="status">
                    {describeEnd(view)}
                </p>
            )}
            <Lacks view={view} />
            {view.slowCall?.isCut && (
                <p class="notice" role="status">
                    Only the last calls inside this one were kept. The time of the others counts as
                    their callers' own.
                </p>
            )}
            {view.figures.hasLostCalls && (
                <p class="notice" role="status">
                    The trace lost calls in this stretch. Their time is missing from these figures,
                    or counts as their callers' own.
                </p>
            )}
            <Sides view={view} />
            <Warnings view={view} />
        </>
    );
}
