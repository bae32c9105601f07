import type { AgentConfig } from '@bx/config';
import { BxError } from '@bx/contract';
import type { AgentDirectory, CellService, CellSubmitter, ScriptLibrary } from '@bx/sessions';
import { type Answer, goalText } from './answer-review.js';
import type { GoalWork } from './goal-work.js';
import type { RunState } from './run-state.js';
import { runScript } from './script-run.js';

/** What a run does while a driver holds it: pursue its goal with a model, or follow a script. */
export class RunWork {
  constructor(
    private readonly agents: AgentDirectory,
    private readonly cells: CellService,
    private readonly submitter: CellSubmitter,
    private readonly library: ScriptLibrary,
    private readonly goals: GoalWork,
  ) {}

  async perform(state: RunState, stop: AbortController): Promise<Answer> {
    const { cells, submitter } = this;
    const { caller, run } = state;
    await this.begin(state);
    const agent = this.agents.get(caller, run.agent);
    const context = { state, agent, limits: agent.limits, cells, submitter, signal: stop.signal };

    const deadline = setDeadline(state, agent, stop);
    try {
      const { script } = run.terms;
      if (!script) return await this.goals.pursue(context);

      return await runScript(context, () =>
        this.library.load({ ...caller, sessionId: run.sessionId }, script),
      );
    } finally {
      clearTimeout(deadline);
    }
  }

  private async begin(state: RunState): Promise<void> {
    const { run, progress } = state;
    progress.waitedMs += Date.now() - (progress.waitingSince ?? Date.now());
    progress.waitingSince = undefined;
    if (progress.started) return;

    // A subagent's time starts when its turn comes.
    if (run.parent) progress.waitedMs = Date.now() - run.createdAt.getTime();
    const { goal, parent, terms } = run;
    const { script, answerSchema, tools } = terms;
    await state.audit({
      kind: 'run.started',
      detail: {
        parentRunId: parent?.runId ?? undefined,
        parentCellId: parent?.cellId,
        script: script?.name,
        version: script?.version,
        scheduleId: terms.scheduleId,
      },
      payload: {
        goal,
        answerSchema,
        tools,
        arguments: script?.arguments,
        metadata: run.metadata ?? undefined,
      },
    });
    progress.started = true;
    await state.save({ kind: 'goal', text: goalText(run) }, [{ type: 'run.started', goal }]);
  }
}

function setDeadline(
  { run, progress }: RunState,
  { limits }: AgentConfig,
  stop: AbortController,
): NodeJS.Timeout {
  const outOfTime = new BxError('time_limit', `The run used its ${limits.runTimeMs / 1000} s.`);
  const timeLeft = run.createdAt.getTime() + limits.runTimeMs + progress.waitedMs - Date.now();
  return setTimeout(() => stop.abort(outOfTime), Math.max(0, timeLeft));
}
