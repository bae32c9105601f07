import { BxError, type Json, scalarText, type Script, WITHHELD } from '@bx/contract';
import { type Clearance, explain, notice, type Reason, type Viewer } from '@bx/governance';
import type { Operation } from '@bx/plugin';
import { canAudit } from '@bx/policy';

/** A script with what is kept about it for bx alone. */
export interface StoredScript extends Script {
  /** That of the run from which it was saved. */
  sessionId?: string;
  /** The values of that session which its text repeats. Unknown if an earlier release saved it. */
  quotes?: string[];
}

/** What one person may know of saved scripts. */
export class ScriptReader {
  private readonly viewer: Viewer;
  private readonly usable: Set<string>;

  constructor(
    private readonly clearance: Clearance,
    operations: Operation[],
  ) {
    this.viewer = clearance.viewer;
    const rights = clearance.rights.over(operations);
    this.usable = new Set(operations.filter((one) => rights.mayUse(one)).map(({ name }) => name));
  }

  get tenant(): string {
    return this.viewer.tenant;
  }

  /** To anyone else, the script does not exist. */
  knows({ subject, operations }: Script): boolean {
    if (subject === this.viewer.subject || canAudit(this.viewer)) return true;
    return operations.every((name) => this.usable.has(name));
  }

  async present(stored: StoredScript): Promise<Script> {
    const { sessionId, quotes, ...script } = stored;
    const reason = await this.reasonToWithhold(stored);
    if (!reason) return script;
    const { name, version, agent, subject, runId, operations, createdAt } = script;
    return {
      ...{ name, version, agent, subject, runId, operations, createdAt },
      description: WITHHELD,
      parameters: script.parameters.map(({ name, type }) => ({ name, type })),
      cells: script.cells.map(({ language }) => ({ language, code: WITHHELD })),
      withheld: notice(reason, ['description', 'parameters', 'cells']),
    };
  }

  /** A run shows its code to whoever started it. */
  async assertMayRun(script: StoredScript, code: string): Promise<void> {
    const reason = await this.reasonToWithhold(script);
    if (!reason) return;
    const message = `You cannot run the script "${script.name}", because its text may quote data that is hidden from you. ${explain(reason)} Ask ${script.subject} to save it with a required parameter in place of each such value.`;
    throw new BxError(code, message);
  }

  async reasonToWithhold(script: StoredScript): Promise<Reason | undefined> {
    const { sessionId, subject } = script;
    const isOwn = subject === this.viewer.subject && !this.viewer.onBehalfOf;
    if (!sessionId || !mayQuote(script) || isOwn) return undefined;
    return this.clearance.reasonAgainstTexts({ sessionId }, textsOf(script));
  }
}

export function mayQuote({ quotes }: StoredScript): boolean {
  return quotes?.length !== 0;
}

export function textsOf({
  description,
  parameters,
  cells,
}: Pick<Script, 'description' | 'parameters' | 'cells'>): string[] {
  return [
    description,
    ...parameters.flatMap((one) => [
      one.description ?? '',
      scalarText((one.default ?? '') as Json),
    ]),
    ...cells.map(({ code }) => code),
  ];
}
