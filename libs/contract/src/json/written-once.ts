import { isJsonObject, type Json } from './exact-json.js';

const texts = new WeakMap<object, string>();

/** For rows that go to several places, such as the audit log, the journal and a socket. */
export function writeOnce(rows: Json[]): void {
  texts.set(Object.freeze(rows), JSON.stringify(rows));
}

/** As JSON.stringify, but takes the text of `writeOnce` for the value, or for a member of it. */
export function stringify(value: unknown): string {
  const isWritten = (one: unknown): boolean => texts.has(one as object);
  if (!isJsonObject(value) || !Object.values(value).some(isWritten)) {
    return texts.get(value as object) ?? JSON.stringify(value);
  }
  const members = Object.entries(value)
    .filter(([, member]) => member !== undefined)
    .map(([key, member]) => `${JSON.stringify(key)}:${stringify(member)}`);
  return `{${members.join(',')}}`;
}
