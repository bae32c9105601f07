import type { Platform } from '@bx/audit';
import { type AgentConfig, type ModelConfig, withFallbacks } from '@bx/config';
import { BxError } from '@bx/contract';
import { files } from '@bx/journal';
import type { Caller } from '@bx/policy';
import {
  type AgentDirectory,
  assertTokensLeft,
  type CellService,
  ScriptLibrary,
} from '@bx/sessions';
import { pursueGoal } from './agent-loop.js';
import { type Answer, goalText } from './answer-review.js';
import { smallModelCoach } from './coaching/small-model-coach.js';
import { describeNewFiles } from './file-briefing.js';
import { ModelClient } from './model/model-client.js';
import { firstDayOf } from './prompt/briefing.js';
import { gatherFacts } from './prompt/prompt-facts.js';
import { systemPrompt } from './prompt/prompt.js';
import type { ActionContext } from './run-actions.js';
import type { RunState } from './run-state.js';
import { runScript } from './script-run.js';

/** What a run does while a driver holds it: pursue its goal with a model, or follow a script. */
export class RunWork {
  /** A reload makes new configs, and so new clients. */
  private readonly clients = new WeakMap<ModelConfig, ModelClient>();

  constructor(
    private readonly platform: Platform,
    private readonly agents: AgentDirectory,
    private readonly cells: CellService,
  ) {}

  /** The agent's model, then its fallbacks. */
  modelsFor(caller: Caller, agent: string): ModelClient[] {
    const name = this.agents.get(caller, agent).model ?? 'default';
    const configs = withFallbacks(this.platform.config.models, name);
    if (configs.length === 0) {
      throw new BxError(
        'model_not_configured',
        `The agent "${agent}" has no model. Set models.${name} in the config, or BX_MODEL_URL and BX_MODEL.`,
      );
    }
    return configs.map((config) => {
      const client = this.clients.get(config) ?? new ModelClient(config);
      this.clients.set(config, client);
      return client;
    });
  }

  async perform(state: RunState, stop: AbortController): Promise<Answer> {
    const { caller, run } = state;
    await this.begin(state);
    const agent = this.agents.get(caller, run.agent);
    const context = { state, agent, limits: agent.limits, cells: this.cells, signal: stop.signal };

    const deadline = setDeadline(state, agent, stop);
    try {
      const { script } = run.terms;
      if (!script) return await this.pursue(context);
      const library = new ScriptLibrary(this.platform);
      return await runScript(context, () =>
        library.load({ ...caller, sessionId: run.sessionId }, script),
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
    const { script, answerSchema } = terms;
    await state.audit({
      kind: 'run.started',
      detail: {
        parentRunId: parent?.runId ?? undefined,
        parentCellId: parent?.cellId,
        script: script?.name,
        version: script?.version,
      },
      payload: { goal, answerSchema, arguments: script?.arguments },
    });
    progress.started = true;
    await state.save({ kind: 'goal', text: goalText(run) }, [{ type: 'run.started', goal }]);
  }

  private async pursue(context: ActionContext): Promise<Answer> {
    const { state, agent } = context;
    const { caller, run } = state;
    const sql = this.platform.db.tenant(caller.tenant);
    const models = this.modelsFor(caller, run.agent);
    const [facts, uploads] = await Promise.all([
      gatherFacts(this.platform, this.agents, state),
      agent.languages.includes('python') ? files.ofSession(sql, run.sessionId) : [],
    ]);
    const { operations } = facts;
    const { actions, coaching } = models[0]!.config;
    const acting = { toolName: agent.toolName, languages: agent.languages, mode: actions };
    const coach = coaching ? smallModelCoach(acting, operations, run.goal) : undefined;
    const firstDay = firstDayOf(state.turns);
    const prompt = systemPrompt({ ...facts, agent, actions, firstDay, examples: coach?.examples });

    if (state.turns.at(-1)?.kind === 'goal') {
      const told = [await describeNewFiles(context, uploads), coach?.atGoal()];
      for (const turn of told) if (turn) await state.save(turn, []);
    }

    const checkTree = async (): Promise<void> => {
      const root = run.parentAgents.at(-1);
      if (!run.treeId || !root) return;
      await assertTokensLeft(sql, run.treeId, this.agents.get(caller, root).subagents);
    };
    const { log } = this.platform;
    return pursueGoal({ ...context, models, acting, prompt, operations, coach, checkTree, log });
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
