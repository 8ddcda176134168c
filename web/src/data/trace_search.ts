// Has the server search the labels of a large trace. That can take seconds, so it waits until the
// typing rests, and the rest of the page does not wait for it.
import { useEffect, useState } from "preact/hooks";
import { fetchJson } from "./connection";
import type { Find } from "./documents";
import { addKeysToFinds } from "./keys";
import type { Matches, Snapshot } from "./reading";

const REST_MS = 300;

/** One at a time, so that those which have been overtaken are never asked. */
let queue = Promise.resolve();

async function ask(key: string, { overview }: Snapshot, search: string): Promise<Matches> {
    try {
        const { finds } = await fetchJson<{ finds: Find[] }>(key);
        return { search, finds: addKeysToFinds(finds, overview) };
    } catch (fault) {
        return { search, finds: [], fault: (fault as Error).message };
    }
}

/** It is undefined unless the snapshot leaves the search to the server. */
export function useTraceSearch(
    snapshot: Snapshot | undefined,
    search: string,
): Matches | undefined {
    const [answer, setAnswer] = useState<{ key: string; of: unknown; matches: Matches }>();
    const scope = snapshot?.isSearchedByServer && search ? snapshot.scopes.chosen : undefined;
    const text = new URLSearchParams({ text: search }).toString().replaceAll("+", "%20");
    const key = scope && `search/${scope.first}/${scope.count}/0/0;${text}`;
    const isAnswered = answer?.key === key && answer?.of === snapshot?.overview;
    useEffect(() => {
        if (!key || !snapshot || isAnswered) return;
        let isWanted = true;
        const askIfWanted = async () => {
            const matches = isWanted && (await ask(key, snapshot, search));
            if (matches && isWanted) setAnswer({ key, of: snapshot.overview, matches });
        };
        const timer = setTimeout(() => (queue = queue.then(askIfWanted)), REST_MS);
        return () => {
            isWanted = false;
            clearTimeout(timer);
        };
    }, [key, snapshot?.overview]);
    if (!key) return undefined;
    return isAnswered ? answer?.matches : { search, finds: [], isPending: true };
}
