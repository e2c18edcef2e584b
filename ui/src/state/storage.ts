// What this browser remembers. Each value has its own key, so that two tabs overwrite little.

import { type Accessor, createSignal } from "solid-js";

const PREFIX = "troupe.";

/** Holds what the browser refused to store, such as a prompt above its quota, until the page closes. */
const overflow = new Map<string, string>();

export function readStored<Value>(key: string, fallback: Value): Value {
  try {
    const text = overflow.get(key) ?? localStorage.getItem(PREFIX + key);
    return text === null ? fallback : JSON.parse(text);
  } catch (error) {
    console.warn(`The stored ${key} cannot be read.`, error);
    return fallback;
  }
}

export function writeStored(key: string, value: unknown): void {
  const text = JSON.stringify(value);
  try {
    if (text === '""' || text === "[]") localStorage.removeItem(PREFIX + key);
    else localStorage.setItem(PREFIX + key, text);
    overflow.delete(key);
  } catch (error) {
    console.warn(`The ${key} cannot be stored.`, error);
    overflow.set(key, text);
  }
}

export type Stored<Value> = [get: Accessor<Value>, set: (value: Value) => void];

export function createStored<Value>(key: string, fallback: Value): Stored<Value> {
  const [value, setValue] = createSignal(readStored(key, fallback));
  const store = (next: Value) => {
    writeStored(key, next);
    setValue(() => next);
  };
  return [value, store];
}
