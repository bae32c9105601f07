import { BxError, type ScriptCell } from '@bx/contract';
import { runs } from '@bx/journal';
import type { Sql } from '@bx/runtime';
import { listCells, type PastCell } from '../tables/statements/list-cells-of-run.js';
import { codeBefore } from './tokens.js';

export interface Source {
  cells: ScriptCell[];
  /** What the cells that succeeded were seen to call. */
  called: string[];
}

const ADVICE = 'Give the code that you want as "cells".';

/** The code that does again what a run did, with that of the earlier cells whose variables it had. */
export async function cellsOfRun(sql: Sql, run: runs.RunRow): Promise<Source> {
  const past = await withoutAsides(sql, await listCells(sql, run.id));
  if (!past.some(({ runId }) => runId === run.id)) throw refusal('This run ran no code.');

  const cells = past.flatMap((cell) => {
    const { language, code, result, runId } = cell;
    if (cell.startsSubagents) {
      throw refusal('This run relies on subagents, and a script runs with no model.');
    }
    if (runId !== run.id && cell.acts) {
      throw refusal(
        `An earlier cell of this run's session made writes, which a script would repeat. ${ADVICE}`,
      );
    }
    if (!result.error) return { language, code };
    if (cell.hasOwnWrites) {
      throw refusal(`A failed cell of this run made writes that no later cell repeats. ${ADVICE}`);
    }
    return cell.isKept && !cell.acts ? { language, code: partThatRan(cell) } : [];
  });
  return {
    cells: cells.filter(({ code }) => code.trim()),
    called: past.flatMap(({ result, called }) => (result.error ? [] : called)),
  };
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

function refusal(message: string): BxError {
  return new BxError('invalid_request', message);
}
