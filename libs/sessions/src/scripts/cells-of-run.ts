import { type BxError, type FieldIssue, invalidField, type ScriptCell } from '@bx/contract';
import { runs } from '@bx/journal';
import type { Sql } from '@bx/runtime';
import { listCells, type PastCell } from '../tables/statements/list-cells-of-run.js';
import type { SourceCell } from './parameters.js';
import { codeBefore } from './tokens.js';

export interface Source {
  cells: SourceCell[];
  /** What the cells that succeeded were seen to call. */
  called: string[];
}

const ADVICE = 'Give the code that you want as "cells".';

/** The code that does again what a run did, with that of the earlier cells whose variables it had. */
export async function cellsOfRun(sql: Sql, run: runs.RunRow): Promise<Source> {
  const past = await withoutAsides(sql, await listCells(sql, run.id));
  if (!past.some(({ runId }) => runId === run.id))
    throw refusal('no_code', 'This run ran no code.');

  const cells = past.map((cell) => ({
    ...asSaved(cell, cell.runId === run.id),
    isLeadUp: cell.runId !== run.id || !!cell.result.error,
  }));
  return {
    cells: cells.filter(({ code }) => code.trim()),
    called: past.flatMap(({ result, called, dryRun }) => (result.error && !dryRun ? [] : called)),
  };
}

function asSaved(cell: PastCell, isOwn: boolean): ScriptCell {
  const { language, code, result, acts, dryRun } = cell;
  if (cell.startsSubagents) {
    const message = 'This run relies on subagents, and a script runs with no model.';
    throw refusal('uses_subagents', message);
  }
  if (!isOwn && acts && !dryRun) {
    const message = `An earlier cell of this run's session made writes, which a script would repeat. ${ADVICE}`;
    throw refusal('earlier_writes', message);
  }
  if (isOwn && !result.error) return { language, code };
  if (isOwn && cell.hasOwnWrites) {
    const message = `A failed cell of this run made writes that no later cell repeats. ${ADVICE}`;
    throw refusal('unrepeated_writes', message);
  }
  const leftVariables = !result.error || (cell.isKept && (!acts || dryRun));
  if (!leftVariables) return { language, code: '' };
  // What was only tried stays a try, since later cells may use its variables.
  return { language, code: result.error ? partThatRan(cell) : code, ...(acts && { dryRun }) };
}

/** A cell that raised keeps the variables it had set, and its repair often uses them. */
function partThatRan(cell: PastCell): string {
  const { code, line, traceback = '' } = cell.result.error ?? {};
  if (!line || code === 'syntax_error') return '';
  const outermost = cell.language === 'python' ? /\bline (\d+)/.exec(traceback)?.[1] : undefined;
  return codeBefore(cell, Number(outermost ?? line));
}

async function withoutAsides(sql: Sql, cells: PastCell[]): Promise<PastCell[]> {
  const asides: string[] = [];
  for (const runId of new Set(cells.flatMap(({ runId }) => runId ?? []))) {
    asides.push(...((await runs.find(sql, runId))?.progress.asides ?? []));
  }
  return cells.filter(({ id }) => !asides.includes(id));
}

function refusal(code: FieldIssue['code'], message: string): BxError {
  return invalidField({ field: 'runId', code }, message);
}
