import { BxError, type CellResult, type ScriptCell } from '@bx/contract';
import { runs } from '@bx/journal';
import { SEALED, type Sql } from '@bx/runtime';
import { codeBefore } from './tokens.js';

interface PastCell extends ScriptCell {
  id: string;
  runId: string | null;
  result: CellResult;
  /** It ran to its end or to an error, so later cells saw its variables. */
  isKept: boolean;
  called: string[];
  startsSubagents: boolean;
  /** It asked for a write, or for another script. */
  acts: boolean;
  /** It sent a write that no repair made again. */
  hasOwnWrites: boolean;
}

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

function listCells(sql: Sql, runId: string): Promise<PastCell[]> {
  return sql.query(
    `WITH RECURSIVE used AS (
       SELECT id, parent_id FROM cells WHERE tenant = $1 AND run_id = $2
       UNION
       SELECT c.id, c.parent_id FROM used JOIN cells c ON c.id = used.parent_id
     )
     SELECT c.id, c.run_id, c.language, ${SEALED.code.of('c')}, ${SEALED.result.of('c')},
       c.sealed_output_digest IS NOT NULL AS is_kept,
       ARRAY(SELECT DISTINCT operation FROM calls WHERE cell_id = c.id AND kind <> 'planned') AS called,
       EXISTS (
         SELECT FROM calls WHERE cell_id = c.id AND kind = 'task' AND operation = 'task.run'
       ) AS starts_subagents,
       EXISTS (SELECT FROM calls WHERE cell_id = c.id AND kind <> 'read') AS acts,
       EXISTS (
         SELECT FROM calls k WHERE cell_id = c.id AND kind = 'write'
           AND state IN ('applied', 'sending') AND NOT EXISTS (
             SELECT FROM cells repair JOIN calls r ON r.cell_id = repair.id
             WHERE repair.run_id = $2 AND repair.status = 'succeeded' AND r.repeats_id = k.id
           )
       ) AS has_own_writes
     FROM used JOIN cells c USING (id) ORDER BY c.number`,
    [sql.tenant, runId],
  );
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
