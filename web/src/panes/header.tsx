// The top line: what was run, the filters, and the controls of a live process.
import type { Process } from "../data/documents";
import { plural } from "../quantity";
import { NO_MOMENT, RESUMED, isPaused } from "../selection";
import type { Pane, View } from "../view";
import { Choice, Switch } from "../widgets/parts";
import { showHelp } from "./help";
import { type Link, hasEnded, stateOf } from "./status";

/** As in the report's title, the one that started first stands for all. */
export function firstProcess({ processes }: View): Process | undefined {
    return processes.reduce<Process | undefined>(
        (first, one) => (first && first.clearedAt <= one.clearedAt ? first : one),
        undefined,
    );
}

/** After the end, only if there are later figures than those that are held, or may be. */
export function canPause({ overview, processes, selection }: View): boolean {
    if (overview.isOfAll && isPaused(selection)) return true;
    return overview.isLive && processes.some(({ state }) => state === "running");
}

export function togglePause({ selection, select }: View) {
    select(isPaused(selection) ? RESUMED : { paused: "1" });
}

function Steering({ view: { states, select, order } }: Pane) {
    const isRecording = states.at(0)?.isRecording;
    return (
        <>
            <Switch onClick={() => order(isRecording ? "off" : "on")}>
                {isRecording ? "Stop recording" : "Start recording"}
            </Switch>
            <Switch
                title="Restart the process's figures from zero"
                onClick={() => {
                    order("clear");
                    select(NO_MOMENT);
                }}
            >
                Clear
            </Switch>
        </>
    );
}

interface Props extends Pane {
    link: Link;
    switchTheme: () => void;
}

export function Header({ view, link, switchTheme }: Props) {
    const { overview, measure, scopes, selection, select } = view;
    const process = firstProcess(view);
    const isOfRepeatedRuns = view.figures.comparison && (overview.sides?.[1].runs ?? 1) > 1;
    const others = isOfRepeatedRuns ? 0 : view.processes.length - 1;
    const state = stateOf(view, link);
    // A time in a trace is the same in each measure and for each thread.
    const placeInTrace = measure.isTraced && { stretch: selection.stretch, range: selection.range };
    return (
        <header class="top">
            <span class="brand">lapse</span>
            <h1 title={process?.command}>
                {process?.program ?? "No process yet"}
                <span class="muted">
                    {process?.arguments && ` ${process.arguments}`}
                    {others > 0 && ` and ${plural(others, "other process", "other processes")}`}
                </span>
            </h1>
            {measure.unit && <span class="state">in {measure.unit}</span>}
            {state && <span class={`state ${state === "live" ? "live" : ""}`}>{state}</span>}
            <span class="spacer" />
            {overview.measures.length > 1 && (
                <Choice
                    name="Measure"
                    choices={overview.measures.map(({ name }) => ({ key: name, label: name }))}
                    value={measure.name}
                    onChange={(name) => {
                        const next = overview.measures.find((one) => one.name === name);
                        select({
                            ...NO_MOMENT,
                            ...(next?.isTraced && placeInTrace),
                            measure: name,
                        });
                    }}
                />
            )}
            {(scopes.processes.length > 1 || scopes.process) && (
                <Choice
                    name="Process"
                    choices={[{ key: "", label: "All processes" }, ...scopes.processes]}
                    value={selection.process}
                    onChange={(key) =>
                        select({ ...NO_MOMENT, ...placeInTrace, process: key, thread: "" })
                    }
                />
            )}
            {(scopes.threads.length > 1 || scopes.thread) && (
                <Choice
                    name="Thread"
                    choices={[{ key: "", label: "All threads" }, ...scopes.threads]}
                    value={selection.thread}
                    onChange={(thread) => {
                        // Threads share their process's frames.
                        const isOfOne = scopes.process ?? scopes.processes.length === 1;
                        const frame = isOfOne ? selection.frame : "";
                        select({ ...NO_MOMENT, ...placeInTrace, frame, thread });
                    }}
                />
            )}
            {canPause(view) && (
                <Switch onClick={() => togglePause(view)}>
                    {isPaused(selection) ? "Resume" : "Pause"}
                </Switch>
            )}
            {overview.canSteer && !hasEnded(view) && <Steering view={view} />}
            <button class="quiet" onClick={switchTheme}>
                {view.theme.isDark ? "Light" : "Dark"}
            </button>
            <button class="quiet" onClick={showHelp}>
                Keys
            </button>
        </header>
    );
}
