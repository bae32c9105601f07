import { isJsonObject, type Json, parseJson, withPlainNumbers } from '@bx/contract';
import type { JSONRPCMessage } from '@modelcontextprotocol/client';

/** The SDK knows only doubles, so a tool's structured result passes through it as text. */
export function forSdk(message: Json): JSONRPCMessage {
  const result = isJsonObject(message) ? message.result : undefined;
  if (isJsonObject(result) && (result.structuredContent ?? null) !== null) {
    result.structuredContent = { json: JSON.stringify(result.structuredContent) };
  }
  return withPlainNumbers(message) as JSONRPCMessage;
}

export function fromSdk(structuredContent: unknown): Json {
  return parseJson((structuredContent as { json: string }).json);
}
