import type { CellFact } from '@bx/contract';
import type { CallOutcome } from '@bx/journal';

const MAX_OF_A_KIND = 8;
const MAX_NAME_CHARS = 200;

type ListFact = Extract<CellFact, { rows: number }>;

/** What one attempt's calls have shown, whether they were made now or answered from the journal. */
export class CellFacts {
  /** For each operation, over all its calls. Nothing once any of them is of unknown extent. */
  private readonly lists = new Map<string, ListFact | undefined>();
  private readonly columns = new Map<string, CellFact>();
  private lastFailure: CellFact | undefined;

  add(operation: string, outcome: CallOutcome): void {
    if ('error' in outcome) {
      const { code: errorCode, details: { status, argument } = {} } = outcome.error;
      this.lastFailure = {
        code: 'call_failed',
        operation: operation.slice(0, MAX_NAME_CHARS),
        errorCode,
        status: typeof status === 'number' ? status : undefined,
        argument: typeof argument === 'string' ? argument : undefined,
      };
      return;
    }
    const { facts = [] } = outcome;
    const list = facts.find((fact) => 'rows' in fact);
    const { lists, columns } = this;
    lists.set(operation, lists.has(operation) ? together(lists.get(operation), list) : list);
    for (const fact of facts) {
      if (fact !== list && columns.size < MAX_OF_A_KIND) columns.set(JSON.stringify(fact), fact);
    }
  }

  all(): CellFact[] {
    const lists = [...this.lists.values()].filter((fact) => !!fact).slice(0, MAX_OF_A_KIND);
    return [...lists, ...this.columns.values(), ...(this.lastFailure ? [this.lastFailure] : [])];
  }
}

function together(earlier?: ListFact, next?: ListFact): ListFact | undefined {
  if (!earlier || !next || earlier.code !== next.code) return undefined;
  return { ...earlier, calls: earlier.calls + next.calls, rows: earlier.rows + next.rows };
}
