// The parts of a declared request, with `:name` wherever an argument goes.

import { isJsonObject, type Json, type JsonObject, scalarText } from '@bx/contract';

const NAME = String.raw`[\p{L}_][\p{L}\p{N}_]*`;
const PLACEHOLDER = new RegExp(`^:(${NAME})$`, 'u');
/** As in `code = ':code'`, but not in `urn:order` or `https://host`. */
const WITHIN_TEXT = new RegExp(String.raw`(?<![\p{L}\p{N}_:\]]):${NAME}`, 'u');
const OTHER_SYNTAX = new RegExp(
  String.raw`\{\s*${NAME}(\.${NAME})?\s*\}|^\$${NAME}(\.${NAME})?$`,
  'u',
);
const SECRET_KEY = /pass(word|wd)?$|pwd|secret|token|api_?key/i;

export function placeholderIn(value: Json | undefined): string | undefined {
  return typeof value === 'string' ? PLACEHOLDER.exec(value)?.[1] : undefined;
}

export type Fill = (values: JsonObject) => Json | undefined;

/** Compiles the parts of one request, and notes what they hold. */
export class Templates {
  /** Each placeholder, with the key that it stands under, if any. */
  readonly placed = new Map<string, string | undefined>();
  readonly secrets: string[] = [];
  /** Those that the config itself gives, of which one may be a position or a page size. */
  readonly numbers: { key?: string; value: number }[] = [];

  /** `filledKeys` take the value of their own name, whatever the config has under them. */
  constructor(private readonly filledKeys: string[] = []) {}

  /** `where` is for errors, which never repeat a value, since it may be a secret. */
  compile(template: Json, where: string, key?: string): Fill {
    const isNumber =
      typeof template === 'number' || (typeof template === 'string' && /^\d{1,6}$/.test(template));
    if (isNumber) this.numbers.push({ key, value: Number(template) });
    if (typeof template === 'string') return this.compileText(template, where, key);
    if (Array.isArray(template)) {
      const items = template.map((item, index) => this.compile(item, `${where}.${index}`));
      return (values) => items.map((fill) => fill(values) ?? null);
    }
    if (!isJsonObject(template)) return () => template;

    const { $json: json, $literal: literal, $secret: secret } = template;
    if (json !== undefined) {
      const fill = this.compile(json, `${where}.$json`, key);
      return (values) => JSON.stringify(fill(values));
    }
    if (secret !== undefined) this.secrets.push(scalarText(secret));
    if (secret !== undefined || literal !== undefined) return () => secret ?? literal;

    const members = Object.entries(template).map(([name, value]): [string, Fill] => {
      if (placeholderIn(name)) throw new Error(`${where}: an argument cannot be a key`);
      const given = this.filledKeys.includes(name);
      return [name, given ? this.slot(name, name) : this.compile(value, `${where}.${name}`, name)];
    });
    return this.members(members);
  }

  /** An object, without the keys whose argument was left out. */
  members(members: [string, Fill][]): Fill {
    return (values) =>
      Object.fromEntries(
        members.flatMap(([name, fill]) => {
          const value = fill(values);
          return value === undefined ? [] : [[name, value]];
        }),
      );
  }

  slot(name: string, key?: string): Fill {
    this.placed.set(name, this.placed.get(name) ?? key);
    return (values) => (Object.hasOwn(values, name) ? values[name] : undefined);
  }

  private compileText(text: string, where: string, key = ''): Fill {
    const name = placeholderIn(text);
    if (name) return this.slot(name, key || undefined);
    if (SECRET_KEY.test(key)) this.secrets.push(text);
    else if (WITHIN_TEXT.test(text) || OTHER_SYNTAX.test(text)) {
      throw new Error(
        `${where}: an argument is written :name, and must be a whole value, since it is never put into text. For JSON in a string, write { $json: … }; for text that only looks like this, { $literal: … }`,
      );
    }
    return () => text;
  }
}
