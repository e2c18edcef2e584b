// The socket to the host. It signs in, reconnects, and sends again whatever went unanswered.

import { createSignal } from "solid-js";
import { readStored, writeStored } from "../state/storage";
import { CallError } from "./error";
import type { ErrorCode, Event, Methods } from "./protocol.generated";

type Method = keyof Methods;
type Params<M extends Method> = Methods[M]["params"];
type Result<M extends Method> = Methods[M]["result"];

interface Incoming {
  id?: number;
  result?: unknown;
  error?: { message: string; data: { code: ErrorCode } };
  params?: Event;
}

interface Pending {
  message: string;
  resolve(result: unknown): void;
  reject(error: CallError): void;
  /** Calls that only mean something on the socket they were sent on die with it. */
  lifetime: "socket" | "answered";
}

const FIRST_RETRY_MS = 200;
const LONGEST_RETRY_MS = 3000;

/** `locked` means that the host knows neither the link nor this browser. */
const [status, setStatus] = createSignal<"connecting" | "online" | "offline" | "locked">("connecting");
export { status as connectionStatus };

const pending = new Map<number, Pending>();
let socket: WebSocket | undefined;
let lastId = 0;
let retryMs = FIRST_RETRY_MS;
let linkCode: string | null = null;

export function connect(link: string | null, onEvent: (event: Event) => void): void {
  linkCode = link;
  open(onEvent);
}

/** Reads something. It waits for the host if that is away. */
export function query<M extends Method>(method: M, params: Params<M>): Promise<Result<M>> {
  return call({ method, params }, "answered");
}

/** Changes something. The key makes it safe to send again after a lost connection. */
export function mutate<M extends Method>(method: M, params: Params<M>): Promise<Result<M>> {
  return call({ method, params, key: crypto.randomUUID() }, "answered");
}

/** Changes the state of this one socket, and fails with `host_unreachable` if it closes. */
export function callOnSocket<M extends Method>(method: M, params: Params<M>): Promise<Result<M>> {
  if (socket?.readyState !== WebSocket.OPEN) return Promise.reject(unreachable());
  return call({ method, params }, "socket");
}

export function isUnreachable(error: unknown): boolean {
  return error instanceof CallError && error.code === "host_unreachable";
}

function call<Value>(body: object, lifetime: Pending["lifetime"]): Promise<Value> {
  const id = ++lastId;
  const message = JSON.stringify({ jsonrpc: "2.0", id, ...body });
  return new Promise((resolve, reject) => {
    pending.set(id, { message, resolve, reject, lifetime });
    if (lifetime === "socket" || status() === "online") socket?.send(message);
  });
}

function open(onEvent: (event: Event) => void): void {
  socket = new WebSocket(`${location.origin.replace(/^http/, "ws")}/ws`);
  socket.addEventListener("open", () => void resume());
  socket.addEventListener("message", ({ data }: MessageEvent<string>) => {
    const incoming: Incoming = JSON.parse(data);
    if (incoming.params) onEvent(incoming.params);
    else settle(incoming);
  });
  socket.addEventListener("close", () => {
    for (const [id, { lifetime, reject }] of pending) {
      if (lifetime === "answered") continue;
      pending.delete(id);
      reject(unreachable());
    }
    if (status() === "locked") return;

    setStatus("offline");
    setTimeout(() => open(onEvent), retryMs);
    retryMs = Math.min(retryMs * 2, LONGEST_RETRY_MS);
  });
}

function settle({ id = 0, result, error }: Incoming): void {
  const waiting = pending.get(id);
  pending.delete(id);
  if (error) waiting?.reject(new CallError(error.data.code, error.message));
  else waiting?.resolve(result);
}

async function resume(): Promise<void> {
  try {
    if (!(await redeemLink())) {
      await callOnSocket("auth/hello", { credential: readStored("credential", "") });
    }
  } catch (error) {
    if (error instanceof CallError && error.code === "unauthorized") setStatus("locked");
    socket?.close();
    return;
  }

  retryMs = FIRST_RETRY_MS;
  for (const { message } of pending.values()) socket?.send(message);
  setStatus("online");
}

async function redeemLink(): Promise<boolean> {
  if (linkCode === null) return false;
  try {
    const { credential } = await callOnSocket("auth/redeem", { code: linkCode });
    linkCode = null;
    writeStored("credential", credential);
    return true;
  } catch (error) {
    if (isUnreachable(error)) throw error;
    // A spent link is no obstacle to a browser that already has a credential.
    linkCode = null;
    return false;
  }
}

function unreachable(): CallError {
  return new CallError("host_unreachable", "The connection to the host was lost.");
}
