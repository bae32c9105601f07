import type { CellFact } from '@bx/api';
import type { CallOutcome } from '@bx/journal';

/** A loop may make hundreds of calls, and the facts of the first few say enough. */
const MAX_OF_A_KIND = 8;
const MAX_NAME_CHARS = 200;

/** What one attempt's calls have shown, whether they were made now or answered from the journal. */
export class CellFacts {
  private readonly seen = new Map<string, CellFact>();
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
    for (const fact of outcome.facts ?? []) {
      const alike = [...this.seen.values()].filter(({ code }) => code === fact.code);
      if (alike.length < MAX_OF_A_KIND) this.seen.set(JSON.stringify(fact), fact);
    }
  }

  all(): CellFact[] {
    return [...this.seen.values(), ...(this.lastFailure ? [this.lastFailure] : [])];
  }
}
