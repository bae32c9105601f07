import { BxError, type NewSchedule, type Script } from '@bx/contract';
import { callerOf, keys } from '@bx/governance';
import type { Caller } from '@bx/policy';
import type { Database, LiveConfig } from '@bx/runtime';
import {
  type AgentDirectory,
  AnswerSchema,
  runOfScript,
  type ScriptService,
  type SessionService,
} from '@bx/sessions';
import type { AgentModels } from '../agent-models.js';
import type { WantedRun } from '../run-starter.js';
import type { ScheduleRow, Work } from '../tables/schedules.js';

/** Judges a schedule's script or goal by its owner's rights as they are now. */
export class ScheduledWork {
  constructor(
    private readonly config: LiveConfig,
    private readonly db: Database,
    private readonly agents: AgentDirectory,
    private readonly models: AgentModels,
    private readonly scripts: ScriptService,
    private readonly sessions: SessionService,
  ) {}

  /** What to store. A script's version is fixed, since its author must not change what runs as another. */
  async draft(sender: Caller, wanted: NewSchedule): Promise<{ owner: Caller; work: Work }> {
    const { script: name, arguments: args, goal, answerSchema, dryRun = false } = wanted;
    const owner = await this.sessions.actorOf(sender, wanted);
    if (answerSchema) AnswerSchema.check(answerSchema, 'invalid_request', 'answerSchema');
    const script = name ? await this.scripts.getToRun(owner, name, wanted.version) : undefined;
    const agent = script?.agent ?? wanted.agent ?? '';
    const work = {
      ...{ agent, goal, answerSchema, dryRun },
      ...{ script: script?.name, version: script?.version, arguments: args },
      hadAccess: (await this.agents.usableOperations(owner, agent)).length > 0,
    };
    await this.assign(owner, work);
    return { owner, work };
  }

  async ownerOf(tenant: string, { keyId, subject }: ScheduleRow): Promise<Caller> {
    const key = await keys.find(this.db.tenant(tenant), keyId);
    if (key?.subject === subject && !key.revokedAt && !key.hasExpired) {
      return callerOf(this.config.current, tenant, key);
    }
    const message = `The access of ${subject} that this schedule ran with has ended. They can resume it with a key that works.`;
    throw new BxError('forbidden', message);
  }

  /** The run to start. It throws if the owner could not start it now. */
  async runOf(owner: Caller, schedule: ScheduleRow): Promise<WantedRun> {
    const { id: scheduleId, work } = schedule;
    const onBehalfOf = schedule.onBehalfOf ?? undefined;
    const run = await this.assign(await this.sessions.actorOf(owner, { onBehalfOf }), work);
    return {
      ...{ ...run, onBehalfOf, dryRun: work.dryRun, metadata: schedule.metadata ?? undefined },
      terms: { ...run.terms, scheduleId },
    };
  }

  private async assign(owner: Caller, work: Work): Promise<WantedRun> {
    const { agent, goal = '', answerSchema } = work;
    const all = await this.agents.operationsOf(owner);
    const rights = this.agents.rightsOf(owner, agent, all);
    if (!work.script) {
      this.models.of(owner, agent);
      if (work.hadAccess && all.length > 0 && !all.some((one) => rights.mayUse(one))) {
        const message = `${owner.subject} may no longer use any operation of the agent "${agent}".`;
        throw new BxError('forbidden', message);
      }
      return { agent, goal, terms: { answerSchema } };
    }

    const script = await this.scripts.getToRun(owner, work.script, work.version);
    const denied = all.find((one) => script.operations.includes(one.name) && !rights.mayUse(one));
    if (denied) {
      const message = `The script "${script.name}" calls ${denied.name}, which ${owner.subject} may not use.`;
      throw new BxError('forbidden', message);
    }
    return withArguments(script, work.arguments);
  }
}

function withArguments(script: Script, given: Work['arguments'] = {}): WantedRun {
  try {
    return runOfScript(script, given, 'invalid_request');
  } catch (cause) {
    if (!(cause instanceof BxError)) throw cause;
    throw new BxError(cause.code, `Check the arguments. ${cause.message}`, { cause });
  }
}
