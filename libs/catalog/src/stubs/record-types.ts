import type { Field } from '@bx/plugin';
import { pascalCase } from 'change-case';

export type Direction = 'argument' | 'result';

/** Names the records in a stub. Those that are alike share one declaration. */
export class RecordTypes {
  readonly declarations: string[] = [];
  private readonly byContent = new Map<string, string>();
  private readonly byFields = new Map<Field[], string>();
  private readonly taken = new Set<string>();

  constructor(private readonly declare: (name: string, members: string[]) => string) {}

  /** `member` is called only for fields that have not been seen before. */
  nameOf(fields: Field[], hint: string, member: (field: Field) => string): string {
    const known = this.byFields.get(fields);
    if (known) return known;

    const members = fields.map(member);
    const content = members.join('\n');
    let name = this.byContent.get(content);
    if (!name) {
      name = this.freeName(hint);
      this.byContent.set(content, name);
      this.declarations.push(this.declare(name, members));
    }
    this.byFields.set(fields, name);
    return name;
  }

  /** The prefix keeps it apart from the SDK's names and the language's. */
  freeName(hint: string): string {
    const base = `_${pascalCase(hint.normalize('NFKC'), { locale: false }).replace(/\P{ID_Continue}/gu, '')}_`;
    let name = base;
    for (let count = 2; this.taken.has(name); count++) name = `${base}${count}`;
    this.taken.add(name);
    return name;
  }
}
