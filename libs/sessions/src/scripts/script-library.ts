import {
  BxError,
  didYouMean,
  type List,
  type ListQuery,
  listShown,
  type Script,
} from '@bx/contract';
import { addScriptSource, type Clearances, type Viewer, withoutQuotes } from '@bx/governance';
import type { Operation } from '@bx/plugin';
import type { Database, Keyring, Sql } from '@bx/runtime';
import * as scripts from '../tables/scripts.js';
import { toOperation } from './script-operation.js';
import { mayQuote, ScriptReader, type StoredScript } from './script-reader.js';

type Content = Pick<StoredScript, 'description' | 'parameters' | 'operations' | 'cells' | 'quotes'>;
export type ScriptDraft = Omit<StoredScript, 'version' | 'createdAt'>;

export const MAX_SCRIPTS = 1000;

/** A tenant's saved scripts. Their content is sealed, since code and defaults can quote data. */
export class ScriptLibrary {
  constructor(
    private readonly db: Database,
    private readonly keyring: Keyring,
    private readonly clearances: Clearances,
  ) {}

  readerFor(viewer: Viewer, catalog: Operation[]): ScriptReader {
    return new ScriptReader(this.clearances.of(viewer), catalog);
  }

  /** Adds the name's next version. Call with the names locked. */
  add(sql: Sql, id: string, draft: ScriptDraft): Promise<number> {
    const { description, parameters, operations, cells, quotes, ...facts } = draft;
    const content: Content = { description, parameters, operations, cells, quotes };
    const sealedContent = this.keyring.sealJson(sql.tenant, `script ${id}`, content);
    return scripts.insert(sql, { ...facts, id, sealedContent });
  }

  /** The latest version, unless one is named. */
  async get(reader: ScriptReader, name: string, version?: number): Promise<StoredScript> {
    const script = await this.find(reader.tenant, name, version);
    if (script && reader.knows(script)) return script;

    const latest = version && (await this.find(reader.tenant, name));
    if (latest && reader.knows(latest)) {
      const message = `The script "${latest.name}" has no version ${version}. Its latest is ${latest.version}.`;
      throw new BxError('not_found', message);
    }
    const known = (await this.all(reader.tenant)).filter((one) => reader.knows(one));
    const advice = didYouMean(
      name,
      known.map((one) => one.name),
    );
    throw new BxError('not_found', `There is no script "${name}" that you may use.${advice}`);
  }

  /** Whoever may read it. */
  async find(tenant: string, name: string, version?: number): Promise<StoredScript | undefined> {
    const row = await scripts.find(this.db.tenant(tenant), name, version);
    return row && this.open(tenant, row);
  }

  /** The latest version of each, whoever may read it. */
  async all(tenant: string): Promise<StoredScript[]> {
    const rows = await scripts.listLatest(this.db.tenant(tenant), { limit: MAX_SCRIPTS });
    return rows.map((row) => this.open(tenant, row));
  }

  /** Of those that the reader knows: the latest version of each, or every version of one. */
  list(reader: ScriptReader, page: ListQuery, name?: string): Promise<List<StoredScript>> {
    const sql = this.db.tenant(reader.tenant);
    return listShown(
      page,
      (cursor) =>
        name
          ? scripts.listVersions(sql, name, { ...page, cursor })
          : scripts.listLatest(sql, { ...page, cursor }),
      (row) => {
        const script = this.open(reader.tenant, row);
        return reader.knows(script) ? script : undefined;
      },
    );
  }

  /** The scripts that the viewer can run with nothing but these operations, as operations themselves. */
  async operationsOver(viewer: Viewer, usable: Operation[]): Promise<Operation[]> {
    const all = await this.all(viewer.tenant);
    if (all.length === 0) return [];
    const reader = this.readerFor(viewer, []);
    const effects = new Map(usable.map(({ name, effect }) => [name, effect]));
    const found: Operation[] = [];
    for (const script of all.filter(({ operations }) =>
      operations.every((name) => effects.has(name)),
    )) {
      if (await reader.reasonToWithhold(script)) continue;
      // This goes into prompts, which are audited under sessions that never saw what it quotes.
      const description = withoutQuotes(script.description, script.quotes ?? []);
      const writes = script.operations.some((name) => effects.get(name) === 'write');
      found.push(toOperation({ ...script, description }, writes ? 'write' : 'read'));
    }
    return found;
  }

  /** For a run of the script, whose session then holds whatever the script quotes. */
  async load(
    { tenant, sessionId }: { tenant: string; sessionId: string },
    { name, version }: Pick<Script, 'name' | 'version'>,
  ): Promise<Script> {
    const script = await this.find(tenant, name, version);
    if (!script) throw new BxError('not_found', `The script "${name}" was deleted.`);
    if (script.sessionId && mayQuote(script)) {
      await addScriptSource(this.db.tenant(tenant), sessionId, script.sessionId);
    }
    return script;
  }

  open(tenant: string, row: scripts.ScriptRow): StoredScript {
    const { id, name, version, agent, subject, runId, sessionId, createdAt, sealedContent } = row;
    const content: Content = this.keyring.openJson(tenant, `script ${id}`, sealedContent);
    return {
      ...{ name, version, agent, subject, ...content },
      runId: runId ?? undefined,
      sessionId: sessionId ?? undefined,
      createdAt: createdAt.toISOString(),
    };
  }
}
