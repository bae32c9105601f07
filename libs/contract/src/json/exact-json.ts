import { quoteChangingNumbers } from './changing-numbers.js';

/** A number that a double would change. `JSON.stringify` writes its digits back as they came. */
interface RawNumber {
  readonly rawJSON: string;
}

export type Json = null | boolean | number | string | RawNumber | Json[] | JsonObject;

export interface JsonObject {
  [key: string]: Json;
}

// TypeScript's library does not yet describe raw JSON, which Node has had since 21.
const exact = JSON as unknown as {
  rawJSON(text: string): RawNumber;
  isRawJSON(value: unknown): value is RawNumber;
};

const MAX_DEPTH = 100;

/** Matches every member or item that is a number and might not print back as written, and some text that is harmless. */
const MIGHT_CHANGE =
  /[:,[]\s*(?:-?(?:[\d.]{16}|\d+\.\d*0\s*[,}\]]|[\d.]+[eE]|0\.0{6})|-0(?![.\d]))/;

/** Parses JSON without rounding any number. Throws a SyntaxError for bad or very deep input. */
export function parseJson(text: string, maxDepth = MAX_DEPTH): Json {
  const plain = JSON.parse(text) as Json;
  if (!isShallow(plain, maxDepth)) throw new SyntaxError(`JSON is nested over ${maxDepth} deep`);
  if (typeof plain === 'number' ? String(plain) === text : !MIGHT_CHANGE.test(text)) return plain;

  // A second parse is several times quicker than a reviver, which is called for every value.
  const quoted = quoteChangingNumbers(text);
  return quoted.length === text.length ? plain : withDigits(plain, JSON.parse(quoted) as Json);
}

/** The two differ only where `quoted` has a number's digits as text. */
function withDigits(plain: Json, quoted: Json | undefined): Json {
  // V8 can mistake an escaped key for an earlier one that ends in a backslash.
  if (quoted === undefined) throw new SyntaxError('JSON has a key that cannot be read reliably');
  if (typeof plain === 'number') return typeof quoted === 'string' ? exact.rawJSON(quoted) : plain;
  if (typeof plain !== 'object' || plain === null) return plain;
  if (Array.isArray(plain))
    return plain.map((item, at) => withDigits(item, (quoted as Json[])[at]));
  const [members, others] = [plain as JsonObject, quoted as JsonObject];
  for (const key in members) {
    if (members[key] !== others[key]) members[key] = withDigits(members[key]!, others[key]);
  }
  return members;
}

function isShallow(value: unknown, levels: number): boolean {
  if (typeof value !== 'object' || value === null) return true;
  if (levels === 0) return false;
  if (Array.isArray(value)) return value.every((item) => isShallow(item, levels - 1));
  // Object.values would make an array for every row of a list.
  for (const key in value) if (!isShallow(value[key as keyof object], levels - 1)) return false;
  return true;
}

export function jsonOrText(text: string): Json {
  try {
    return parseJson(text);
  } catch {
    return text;
  }
}

export function isJsonText(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/** For a text that is known to be a number, which is quicker than parsing it. */
export function rawNumber(text: string): RawNumber {
  return exact.rawJSON(text);
}

export function isRawNumber(value: unknown): value is RawNumber {
  return exact.isRawJSON(value);
}

export function isJsonObject(value: unknown): value is JsonObject {
  return (
    typeof value === 'object' && value !== null && !Array.isArray(value) && !isRawNumber(value)
  );
}

/** Text as it is; anything else as JSON. */
export function scalarText(value: Json): string {
  return typeof value === 'string' ? value : JSON.stringify(value);
}

/** A copy with every number as a double, for libraries that know no other kind. */
export function withPlainNumbers(value: Json): unknown {
  return JSON.parse(JSON.stringify(value));
}
