// The choices of the process and thread filters. Each is a run of the profile's threads.
import type { FrameSet, Overview, Process } from "./documents";
import { makeKeysUnique } from "./keys";

export interface Scope {
    /** What the address calls it; it outlasts changes to the list of threads. Empty for all. */
    key: string;
    label: string;
    first: number;
    count: number;
    /** The one that it lies in. */
    process?: number;
}

export interface Scopes {
    processes: Scope[];
    threads: Scope[];
    /** Each of these two is undefined if none was asked for, or if there is no such one. */
    process: Scope | undefined;
    thread: Scope | undefined;
    chosen: Scope;
}

export function labelOfProcess({ program, number }: Process): string {
    return number ? `${program} (${number})` : program;
}

export function holdsThread(scope: Scope, thread: number): boolean {
    return thread >= scope.first && thread < scope.first + scope.count;
}

/** Of the chosen threads' processes. The first is shown unless another is asked for. */
export function listFrameSets({ processes }: Overview, { process }: Scope): FrameSet[] {
    const all = (process === undefined ? processes : [processes[process]]).flatMap(
        ({ frameSets }) => frameSets,
    );
    return [...new Map(all.map((set) => [set.id, set])).values()].sort((a, b) => a.id - b.id);
}

export function listScopes(overview: Overview, processKey: string, threadKey: string): Scopes {
    const all: Scope = { key: "", label: "", first: 0, count: overview.threads.length };
    const processes = overview.processes.map((one, process) => ({
        key: one.key,
        label: labelOfProcess(one),
        first: one.firstThread,
        count: one.threadCount,
        process,
    }));
    const everyThread = overview.threads.map(({ key, label, process }, first) => ({
        key: `${key}`,
        label,
        first,
        count: 1,
        process,
    }));
    makeKeysUnique(processes);
    makeKeysUnique(everyThread);
    const process = processes.find(({ key }) => key === processKey);
    const threads = everyThread.filter(({ first }) => holdsThread(process ?? all, first));
    const thread = threads.find(({ key }) => key === threadKey);
    return { processes, threads, process, thread, chosen: thread ?? process ?? all };
}
