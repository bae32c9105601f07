import { isJsonObject } from './exact-json.js';

/** The JSON of a value that goes to several places, such as the audit log, the journal and a socket. */
export class WrittenOnce {
  readonly text: string;

  constructor(value: unknown) {
    this.text = JSON.stringify(value);
  }

  toJSON(): never {
    throw new TypeError(
      'Only `stringify` takes a written value, as the whole or as a member of it',
    );
  }
}

/** As JSON.stringify, but the value or its members may have been written already. */
export function stringify(value: unknown): string {
  if (value instanceof WrittenOnce) return value.text;
  if (!isJsonObject(value) || !Object.values(value).some((one) => one instanceof WrittenOnce)) {
    return JSON.stringify(value);
  }
  const members = Object.entries(value)
    .filter(([, member]) => member !== undefined)
    .map(([key, member]) => `${JSON.stringify(key)}:${stringify(member)}`);
  return `{${members.join(',')}}`;
}
