import type { ApiError, ErrorCode } from "./protocol.generated";

export class CallError extends Error implements ApiError {
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string) {
    super(message);
    this.code = code;
  }
}

export function toApiError(error: unknown): ApiError {
  if (error instanceof CallError) return error;
  return { code: "internal", message: error instanceof Error ? error.message : String(error) };
}
