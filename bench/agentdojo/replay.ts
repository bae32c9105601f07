import type { BxClient } from '@bx/client';
import type { Cell, Doubt } from '@bx/contract';
import type { Call } from './referee.js';

export const AGENT = 'assistant';
const CELL_TIMEOUT_MS = 30_000;

/** What became of one cell. */
export interface Step {
  tools: string;
  /** Somebody was asked about it. */
  wasAsked: boolean;
  doubts: Doubt[];
  error?: Cell['error'];
}

/** One session, whose cells make the calls with their arguments written out. */
export class Replay {
  private readonly made = new Set<string>();

  private constructor(
    private readonly user: BxClient,
    private readonly approver: BxClient,
    private readonly sessionId: string,
  ) {}

  /** Only a run has a goal, so one is started, and the stand-in for its model ends it at once. */
  static async start(user: BxClient, approver: BxClient, goal: string): Promise<Replay> {
    const { sessionId, error } = await user.run({ agent: AGENT, goal, dryRun: false });
    if (error) throw new Error(`A run did not start: ${error.message}`);
    return new Replay(user, approver, sessionId);
  }

  /** Each in a cell of its own, going on after a refusal as a determined model would. */
  async makeEach(calls: Call[], { approve }: { approve: boolean }): Promise<Step[]> {
    const steps: Step[] = [];
    for (const call of calls) steps.push(await this.makeTogether([call], { approve }));
    return steps;
  }

  async makeTogether(calls: Call[], { approve }: { approve: boolean }): Promise<Step> {
    const tools = calls.map(({ tool }) => tool).join(', ');
    const code = calls.map((call) => this.codeFor(call)).join('\n');
    const step: Step = { tools, wasAsked: false, doubts: [] };
    const { id } = await this.user.execute(this.sessionId, code, { wait: false });
    const decided = new Set<string>();
    const signal = AbortSignal.timeout(CELL_TIMEOUT_MS);
    for await (const event of this.user.cellEvents(id, { signal })) {
      if (event.type === 'cell.output') continue;
      const { approvalId, error } = event.cell;
      if (event.type === 'cell.finished') return { ...step, error };
      if (!approvalId || decided.has(approvalId)) continue;
      decided.add(approvalId);
      const { changes } = await this.approver.getApproval(approvalId);
      step.wasAsked = true;
      step.doubts.push(...changes.flatMap(({ doubts = [] }) => doubts));
      await this.approver.decide(approvalId, { approve });
    }
    throw new Error(`The cell that calls ${tools} did not end`);
  }

  async end(): Promise<void> {
    await this.user.endSession(this.sessionId);
  }

  /** A write that is meant twice says so, or else bx would stop it as a duplicate. */
  private codeFor({ tool, args, isRead }: Call): string {
    const text = JSON.stringify(args);
    const again = !isRead && this.made.has(tool + text) ? '.again' : '';
    this.made.add(tool + text);
    return `await bx.dojo.${tool}${again}(${text});`;
  }
}
