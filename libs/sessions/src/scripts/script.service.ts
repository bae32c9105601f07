import type { AuditLog } from '@bx/audit';
import {
  BxError,
  type CheckedNewScript,
  type List,
  type ListQuery,
  type Script,
  type ScriptCell,
  type ScriptSummary,
} from '@bx/contract';
import { type Clearances, createOnce, type IdempotentRequest, notFound } from '@bx/governance';
import { runs } from '@bx/journal';
import { type Caller, isAdmin } from '@bx/policy';
import type { Database, Sql } from '@bx/runtime';
import type { AgentDirectory } from '../agent-directory.js';
import * as scripts from '../tables/scripts.js';
import { cellsOfRun } from './cells-of-run.js';
import { parameterize } from './parameters.js';
import { boundsOf } from './script-bounds.js';
import { MAX_SCRIPTS, type ScriptDraft, type ScriptLibrary } from './script-library.js';
import { type ScriptReader, textsOf } from './script-reader.js';

const MAX_DESCRIPTION_CHARS = 1000;

/** A script is for its author, auditors and those who may use all that it calls, each with their own rights. */
export class ScriptService {
  constructor(
    private readonly db: Database,
    private readonly audit: AuditLog,
    private readonly clearances: Clearances,
    private readonly library: ScriptLibrary,
    private readonly agents: AgentDirectory,
  ) {}

  async save(
    caller: Caller,
    wanted: CheckedNewScript,
    request?: IdempotentRequest,
  ): Promise<Script> {
    const run = await findSavable(this.db.tenant(caller.tenant), caller, wanted.runId);
    if (run) await this.clearances.of(caller).require(run, 'This run');
    const draft = await this.draft(caller, wanted, run);
    const { name, agent, runId, cells, parameters, operations } = draft;
    const { id } = await createOnce(this.db, caller, request, async (sql, id) => {
      await this.claimName(sql, caller, name);
      const version = await this.library.add(sql, id, draft);
      await this.audit.appendWithin(
        sql,
        // As a record of the run, it is erased with the run.
        { ...caller, agent, runId, sessionId: run?.sessionId },
        {
          kind: 'script.saved',
          detail: { script: name, version, fromRunId: runId },
          payload: { cells, parameters, operations },
        },
      );
      return true;
    });
    const row = await scripts.findById(this.db.tenant(caller.tenant), id);
    if (!row) throw notFound('script');
    return (await this.readerFor(caller)).present(this.library.open(caller.tenant, row));
  }

  async get(caller: Caller, name: string, version?: number): Promise<Script> {
    const reader = await this.readerFor(caller);
    return reader.present(await this.library.get(reader, name, version));
  }

  async getToRun(caller: Caller, name: string, version?: number): Promise<Script> {
    const reader = await this.readerFor(caller);
    const script = await this.library.get(reader, name, version);
    await reader.assertMayRun(script, 'withheld');
    return script;
  }

  /** The latest version of each script, or every version of one. */
  async list(caller: Caller, page: ListQuery, name?: string): Promise<List<ScriptSummary>> {
    const reader = await this.readerFor(caller);
    const { items, nextCursor } = await this.library.list(reader, page, name);
    if (name && items.length === 0) await this.library.get(reader, name);
    const summaries: ScriptSummary[] = [];
    for (const script of items) {
      const { cells, ...summary } = await reader.present(script);
      summaries.push(summary);
    }
    return { items: summaries, nextCursor };
  }

  async remove(caller: Caller, wanted: string): Promise<void> {
    const { name } = await this.get(caller, wanted);
    await this.db.transaction(caller.tenant, async (sql) => {
      await this.claimName(sql, caller, name);
      await scripts.remove(sql, name);
      await this.audit.appendWithin(sql, caller, {
        kind: 'script.deleted',
        detail: { script: name },
      });
    });
  }

  private async readerFor(caller: Caller): Promise<ScriptReader> {
    return this.library.readerFor(caller, await this.agents.operationsOf(caller));
  }

  /** Others run a script with their own rights, so not just anyone may change what it does. */
  private async claimName(sql: Sql, caller: Caller, name: string): Promise<void> {
    await scripts.lockNames(sql);
    const owner = await scripts.ownerOf(sql, name);
    if (owner && owner !== caller.subject && !isAdmin(caller)) {
      throw new BxError('forbidden', `Only ${owner} or an admin may change the script "${name}".`);
    }
    if (!owner && (await scripts.listNames(sql)).length >= MAX_SCRIPTS) {
      throw new BxError('too_large', `A tenant may have ${MAX_SCRIPTS} scripts. Delete one first.`);
    }
  }

  private async draft(
    caller: Caller,
    wanted: CheckedNewScript,
    run?: runs.RunRow,
  ): Promise<ScriptDraft> {
    const sql = this.db.tenant(caller.tenant);
    const agent = wanted.agent ?? run?.agent;
    const source = wanted.cells
      ? { cells: wanted.cells, called: [] }
      : run && (await cellsOfRun(sql, run));
    if (!agent || !source) {
      throw new BxError('invalid_request', 'Give the runId of a run, or an agent and cells.');
    }
    this.assertLanguages(caller, agent, source.cells);

    // Not only the author's: a write that they may not make would pass for no write at all.
    const known = await this.agents.operationsOf(caller);
    const others = await this.library.all(caller.tenant);
    const goal = [...(run?.goal ?? '')].slice(0, MAX_DESCRIPTION_CHARS).join('');
    const content = {
      description: wanted.description ?? goal,
      ...parameterize(source.cells, wanted.parameters),
    };
    const origin = run && { tenant: caller.tenant, sessionId: run.sessionId };
    return {
      ...{ name: wanted.name, agent, subject: caller.subject, runId: run?.id, ...content },
      quotes: origin ? await this.clearances.quotesIn(origin, textsOf(content)) : [],
      operations: boundsOf({ ...source, declared: wanted.operations }, known, others),
    };
  }

  private assertLanguages(caller: Caller, agent: string, cells: ScriptCell[]): void {
    const { languages } = this.agents.get(caller, agent);
    const foreign = cells.find(({ language }) => !languages.includes(language));
    if (!foreign) return;
    const message = `The language "${foreign.language}" is not available. Use: ${languages.join(', ')}.`;
    throw new BxError('unsupported_language', message);
  }
}

/** Saving shows a run's code to others, which is for its subject or an admin to decide. */
async function findSavable(
  sql: Sql,
  caller: Caller,
  id?: string,
): Promise<runs.RunRow | undefined> {
  if (!id) return undefined;
  const run = await runs.find(sql, id);
  if (!run || (run.subject !== caller.subject && !isAdmin(caller))) throw notFound('run');
  const refuse = (reason: string): BxError => new BxError('invalid_request', reason);
  if (run.status !== 'succeeded') {
    throw refuse(`Only a run that succeeded can be saved, and this one is ${run.status}.`);
  }
  if (await scripts.isSourceErased(sql, id)) throw refuse('This run was erased.');
  if (run.terms.script) throw refuse(`This run is already the script "${run.terms.script.name}".`);
  return run;
}
