// Node has JSON.rawJSON, but TypeScript's library does not declare it yet.
const json = JSON as JSON & { rawJSON(text: string): object };

/** A value that JSON.stringify writes as a number with exactly these digits. */
export function exactNumber(digits: string): object {
  return json.rawJSON(digits);
}
