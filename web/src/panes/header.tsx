// The top line: what was run, the filters, and the controls of a live process.
import { plural } from "../quantity";
import { RESUMED, type Select, type Selection, isPaused } from "../selection";
import type { Pane } from "../view";
import { Choice } from "../widgets/parts";
import { showHelp } from "./help";

/** These are places among the figures that are shown, and mean nothing among others. */
const PLACES = { zoom: "", range: "", slow: "" };

export function togglePause(selection: Selection, select: Select) {
    select(isPaused(selection) ? RESUMED : { paused: "1" }, "adjust");
}

function LiveControls({ view: { overview, selection, select, order } }: Pane) {
    const isRecording = overview.processes.at(0)?.isRecording;
    return (
        <>
            <button onClick={() => togglePause(selection, select)}>
                {isPaused(selection) ? "Resume" : "Pause"}
            </button>
            {overview.canSteer && (
                <>
                    <button onClick={() => order(isRecording ? "off" : "on")}>
                        {isRecording ? "Stop recording" : "Start recording"}
                    </button>
                    <button
                        title="Restart the process's figures from zero"
                        onClick={() => {
                            order("clear");
                            select({ ...PLACES, frame: "" }, "adjust");
                        }}
                    >
                        Clear
                    </button>
                </>
            )}
        </>
    );
}

function stateOf({ view: { overview, selection } }: Pane): string {
    if (!overview.isLive) return overview.processes.at(0)?.state === "killed" ? "killed" : "";
    if (isPaused(selection)) return "paused";
    return overview.canSteer && !overview.processes[0].isRecording ? "not recording" : "live";
}

export function Header({ view, switchTheme }: Pane & { switchTheme: () => void }) {
    const { overview, measure, scopes, selection, select } = view;
    const command = overview.processes.at(0)?.command ?? "";
    const [runsBefore, runs] = overview.runs;
    const others = runs > 1 ? 0 : overview.processes.length - 1;
    const state = stateOf({ view });
    return (
        <header class="top">
            <span class="brand">lapse</span>
            <h1 title={command}>
                {overview.processes.at(0)?.program}
                <span class="muted">
                    {command.slice(command.split(" ")[0].length)}
                    {others > 0 && ` and ${plural(others, "other process", "other processes")}`}
                </span>
            </h1>
            {view.figures.before && runsBefore + runs > 2 && (
                <span class="state">{`typical of ${plural(runs, "run")}, against ${runsBefore}`}</span>
            )}
            {measure.unit && <span class="state">in {measure.unit}</span>}
            {state && <span class={`state ${state === "live" ? "live" : ""}`}>{state}</span>}
            <span class="spacer" />
            {overview.measures.length > 1 && (
                <Choice
                    name="Measure"
                    choices={overview.measures.map(({ name }) => ({ key: name, label: name }))}
                    value={measure.name}
                    onChange={(name) => select({ ...PLACES, frame: "", measure: name })}
                />
            )}
            {scopes.processes.length > 1 && (
                <Choice
                    name="Process"
                    choices={[{ key: "", label: "All processes" }, ...scopes.processes]}
                    value={selection.process}
                    onChange={(process) => select({ ...PLACES, process, thread: "" })}
                />
            )}
            {scopes.threads.length > 1 && (
                <Choice
                    name="Thread"
                    choices={[{ key: "", label: "All threads" }, ...scopes.threads]}
                    value={selection.thread}
                    onChange={(thread) => select({ ...PLACES, thread })}
                />
            )}
            {overview.isLive && <LiveControls view={view} />}
            <button class="quiet" onClick={switchTheme}>
                {view.theme.isDark ? "Light" : "Dark"}
            </button>
            <button class="quiet" onClick={showHelp}>
                Keys
            </button>
        </header>
    );
}
