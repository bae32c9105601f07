import type { Field, Operation } from '@bx/plugin';
import type { Database } from '@bx/runtime';
import * as learnedFields from '../tables/learned-fields.js';
import { type Column, MAX_COLUMNS, typeOf } from './columns.js';

/** A field is stored again this often, which keeps it from being forgotten. */
const REFRESH_MS = 3_600_000;

type Learned = learnedFields.LearnedField;

interface Viewer {
  /** Callers with the same outlook share what was learned. */
  outlook: string;
}

/** The fields that schemas omit, as replies have shown them: names and types, and never a value. */
export class LearnedFields {
  private readonly stored = new Set<string>();
  private storedSince = Date.now();

  constructor(private readonly db: Database) {}

  async record(
    tenant: string,
    viewer: Viewer,
    operation: Operation,
    columns: Column[],
  ): Promise<void> {
    const omitted = columns.flatMap(({ path, values }, place) =>
      isDeclared(operation, path)
        ? []
        : [...new Set(values.map(typeOf))].map((type) => ({ path: path.join('.'), type, place })),
    );
    if (omitted.length === 0) return;
    if (Date.now() - this.storedSince > REFRESH_MS) {
      this.stored.clear();
      this.storedSince = Date.now();
    }

    const { outlook } = viewer;
    const keyOf = ({ path, type }: Learned): string =>
      JSON.stringify([tenant, outlook, operation.name, path, type]);
    const fresh = omitted.filter((field) => !this.stored.has(keyOf(field)));
    if (fresh.length === 0) return;
    await learnedFields.record(this.db.tenant(tenant), outlook, operation.name, fresh);
    for (const field of fresh) this.stored.add(keyOf(field));
  }

  /** For showing only. Masks and row rules go by what is declared. */
  async addTo(tenant: string, viewer: Viewer, operations: Operation[]): Promise<Operation[]> {
    const rows = await learnedFields.list(this.db.tenant(tenant), viewer.outlook);
    const byOperation = Map.groupBy(rows, ({ operation }) => operation);
    return operations.map((operation) => {
      const learned = byOperation.get(operation.name);
      return learned ? withLearned(operation, learned) : operation;
    });
  }
}

/** If so, a reply with these columns has nothing to teach. */
export function areAllDeclared(operation: Operation, columns: Column[]): boolean {
  return columns.length < MAX_COLUMNS && columns.every(({ path }) => isDeclared(operation, path));
}

function isDeclared({ returns }: Operation, path: string[]): boolean {
  const { list, fields, type = 'dict', paths } = returns;
  if (path.length === 0) return list || fields.length > 0 || type !== 'dict';
  if (paths?.includes(path.join('.'))) return true;
  return !!path.reduce<Pick<Field, 'fields'> | undefined>(
    (holder, key) => holder?.fields?.find(({ name }) => name === key),
    returns,
  );
}

function withLearned(operation: Operation, learned: Learned[]): Operation {
  const returns = structuredClone(operation.returns);
  for (const [path, seen] of Map.groupBy(learned, (field) => field.path)) {
    const types = seen.map(({ type }) => type);
    if (!path) {
      returns.list ||= types.every((type) => type.startsWith('list'));
      continue;
    }
    let holder: Pick<Field, 'fields'> = returns;
    for (const name of path.split('.')) {
      const fields = (holder.fields ??= []);
      const known = fields.find((field) => field.name === name);
      if (!known) fields.push({ name, type: union(types) });
      holder = known ?? fields.at(-1)!;
    }
  }
  return { ...operation, returns };
}

/** A whole amount says nothing beside a fraction, nor an empty list beside a full one. */
function union(types: string[]): string {
  const isImplied = (type: string): boolean =>
    (type === 'int' && types.includes('float')) ||
    (type === 'list' && types.some((other) => other.startsWith('list[')));
  const known = types.filter((type) => type !== 'None' && !isImplied(type));
  if (known.length === 0) return 'Any';
  return [...known, ...types.filter((type) => type === 'None')].join('|');
}
