import type { Quotas } from '@bx/governance';
import { files } from '@bx/journal';
import type { Logger, Metrics } from '@bx/runtime';
import { type AgentDirectory, assertTokensLeft, type ScriptLibrary } from '@bx/sessions';
import { pursueGoal } from './agent-loop.js';
import type { AgentModels } from './agent-models.js';
import type { Answer } from './answer-review.js';
import { ASK_TOOL } from './ask-tool.js';
import { smallModelCoach } from './coaching/small-model-coach.js';
import { describeNewFiles } from './file-briefing.js';
import { firstDayOf } from './prompt/briefing.js';
import { gatherFacts } from './prompt/prompt-facts.js';
import { systemPrompt } from './prompt/prompt.js';
import type { ActionContext } from './run-actions.js';

/** Briefs the model on what a run may do, and sets it to work on the goal. */
export class GoalWork {
  constructor(
    private readonly metrics: Metrics,
    private readonly log: Logger,
    private readonly quotas: Quotas,
    private readonly agents: AgentDirectory,
    private readonly library: ScriptLibrary,
    private readonly models: AgentModels,
  ) {}

  async pursue(context: ActionContext): Promise<Answer> {
    const { state, agent } = context;
    const { caller, run, sql } = state;
    const models = this.models.of(caller, run.agent);
    const [facts, uploads] = await Promise.all([
      gatherFacts(this.agents, this.library, state),
      agent.languages.includes('python') ? files.ofSession(sql, run.sessionId) : [],
    ]);
    const { operations } = facts;
    const { actions, coaching } = models[0]!.config;
    const { toolName, languages } = agent;
    // A small model that is offered a second tool asks for what it should look up.
    const mayAsk = agent.mayAsk && !facts.isSubagent && !coaching && toolName !== ASK_TOOL.name;
    const acting = { toolName, languages, mode: actions, mayAsk };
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
    const { quotas, metrics, log } = this;
    return pursueGoal({
      ...context,
      quotas,
      metrics,
      models,
      acting,
      prompt,
      operations,
      coach,
      checkTree,
      log,
    });
  }
}
