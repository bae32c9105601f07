import { isJsonText } from '@bx/contract';

const MAX_BYTES = 16 * 1024 * 1024;
const MAX_NAMES = 1000;

/** `bx.shared`, by name, as JSON text. A change makes a new map, so copies can be told apart. */
export type SharedValues = ReadonlyMap<string, string>;

/** A kernel's changes are untrusted. Returns nothing if they are not JSON, or break a limit. */
export function withChanges(
  values: SharedValues,
  changes: Record<string, string | null>,
): SharedValues | undefined {
  const next = new Map(values);
  for (const [name, text] of Object.entries(changes)) {
    if (text === null) next.delete(name);
    else if (isJsonText(text)) next.set(name, text);
    else return undefined;
  }
  const bytes = next.values().reduce((sum, text) => sum + Buffer.byteLength(text), 0);
  return bytes <= MAX_BYTES && next.size <= MAX_NAMES ? next : undefined;
}
