// The choices of the process and thread filters. Each is a run of the profile's threads.
import type { Overview } from "./documents";

export interface Scope {
    /** What the address calls it; it outlasts changes to the list of threads. */
    key: string;
    label: string;
    first: number;
    count: number;
}

export interface Scopes {
    processes: Scope[];
    threads: Scope[];
    chosen: Scope;
    isAll: boolean;
}

function withUniqueKeys(scopes: Scope[]): Scope[] {
    const seen = new Map<string, number>();
    return scopes.map((scope) => {
        const count = (seen.get(scope.key) ?? 0) + 1;
        seen.set(scope.key, count);
        return count > 1 ? { ...scope, key: `${scope.key} #${count}` } : scope;
    });
}

export function holdsThread(scope: Scope, thread: number): boolean {
    return thread >= scope.first && thread < scope.first + scope.count;
}

export function listScopes(overview: Overview, processKey: string, threadKey: string): Scopes {
    const all = { key: "", label: "", first: 0, count: overview.threads.length };
    const processes = withUniqueKeys(
        overview.processes.map((one) => ({
            ...one,
            first: one.firstThread,
            count: one.threadCount,
        })),
    );
    const process = processes.find(({ key }) => key === processKey) ?? all;
    const threads = withUniqueKeys(
        overview.threads.map(({ key, label }, first) => ({
            key: `${key}`,
            label,
            first,
            count: 1,
        })),
    ).filter(({ first }) => holdsThread(process, first));
    const chosen = threads.find(({ key }) => key === threadKey) ?? process;
    return { processes, threads, chosen, isAll: chosen.count === all.count };
}
