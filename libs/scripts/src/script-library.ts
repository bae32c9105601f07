import { type List, type ListQuery, type Script, toList } from '@bx/api';
import type { Operation } from '@bx/catalog';
import { BxError, didYouMean } from '@bx/errors';
import type { Platform } from '@bx/platform';
import type { Sql } from '@bx/store';
import { toOperation } from './script-operation.js';
import * as scripts from './scripts.js';

type Content = Pick<Script, 'description' | 'parameters' | 'operations' | 'cells'>;
export type ScriptDraft = Omit<Script, 'version' | 'createdAt'>;

export const MAX_SCRIPTS = 1000;

/** A tenant's saved scripts. Their content is sealed, since code and defaults can quote data. */
export class ScriptLibrary {
  constructor(private readonly platform: Pick<Platform, 'db' | 'keyring'>) {}

  /** Adds the name's next version. Call with the names locked. */
  add(sql: Sql, id: string, draft: ScriptDraft): Promise<number> {
    const { description, parameters, operations, cells, ...facts } = draft;
    const content: Content = { description, parameters, operations, cells };
    const sealedContent = this.platform.keyring.sealJson(sql.tenant, `script ${id}`, content);
    return scripts.insert(sql, { ...facts, id, sealedContent });
  }

  /** The latest version, unless one is named. */
  async get(tenant: string, name: string, version?: number): Promise<Script> {
    const sql = this.platform.db.tenant(tenant);
    const row = await scripts.find(sql, name, version);
    if (row) return this.open(tenant, row);

    const latest = version && (await scripts.find(sql, name));
    const message = latest
      ? `The script "${latest.name}" has no version ${version}. Its latest is ${latest.version}.`
      : `There is no script "${name}".${didYouMean(name, await scripts.listNames(sql))}`;
    throw new BxError('not_found', message);
  }

  /** The latest version of each, or every version of one. */
  async list(tenant: string, page: ListQuery, name?: string): Promise<List<Script>> {
    const sql = this.platform.db.tenant(tenant);
    const rows = await (name
      ? scripts.listVersions(sql, name, page)
      : scripts.listLatest(sql, page));
    return toList(rows, page.limit, (row) => this.open(tenant, row));
  }

  /** The scripts that call nothing but these operations, as operations themselves. */
  async operationsOver(tenant: string, usable: Operation[]): Promise<Operation[]> {
    const { items } = await this.list(tenant, { limit: MAX_SCRIPTS });
    if (items.length === 0) return [];
    const effects = new Map(usable.map(({ name, effect }) => [name, effect]));
    return items
      .filter(({ operations }) => operations.every((name) => effects.has(name)))
      .map((script) => {
        const writes = script.operations.some((name) => effects.get(name) === 'write');
        return toOperation(script, writes ? 'write' : 'read');
      });
  }

  open(tenant: string, row: scripts.ScriptRow): Script {
    const { id, name, version, agent, subject, runId, createdAt, sealedContent } = row;
    const content: Content = this.platform.keyring.openJson(tenant, `script ${id}`, sealedContent);
    return {
      ...{ name, version, agent, subject, ...content },
      runId: runId ?? undefined,
      createdAt: createdAt.toISOString(),
    };
  }
}
