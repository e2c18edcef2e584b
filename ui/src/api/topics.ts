import { type Accessor, createEffect, createMemo, createSignal, onCleanup } from "solid-js";
import { callOnSocket, connectionStatus, isUnreachable } from "./connection";
import { toApiError } from "./error";
import type { ApiError, Topic } from "./protocol.generated";

const lastCalls = new Map<string, Promise<unknown>>();

/**
 * Watches a topic for as long as the calling component lives, and again after each reconnection.
 * The host keeps one watch for each topic, so a topic must have one watcher at a time.
 */
export function watchTopic(topic: Accessor<Topic>): Accessor<ApiError | undefined> {
  const [error, setError] = createSignal<ApiError>();
  const current = createMemo(topic, undefined, { equals: (a, b) => keyOf(a) === keyOf(b) });

  createEffect(() => {
    if (connectionStatus() !== "online") return;
    const watched = current();
    const report = (failure: unknown) => {
      if (!isUnreachable(failure) && watched === current()) setError(toApiError(failure));
    };

    setError(undefined);
    callInOrder("topic/watch", watched).catch(report);
    onCleanup(() => void callInOrder("topic/unwatch", watched).catch(report));
  });
  return error;
}

/** The host handles calls concurrently, so an unwatch could otherwise overtake the next watch. */
function callInOrder(method: "topic/watch" | "topic/unwatch", topic: Topic): Promise<unknown> {
  const key = keyOf(topic);
  const send = () => callOnSocket(method, { topic });
  const call = lastCalls.get(key)?.then(send, send) ?? send();
  lastCalls.set(key, call);
  return call.finally(() => lastCalls.get(key) === call && lastCalls.delete(key));
}

function keyOf(topic: Topic): string {
  return JSON.stringify(topic);
}
