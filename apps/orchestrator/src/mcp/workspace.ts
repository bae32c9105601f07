import type { AgentConfig } from '@bx/config';
import { BxError, type Cell } from '@bx/contract';
import { notFound } from '@bx/governance';
import type { Operation } from '@bx/plugin';
import type { Caller } from '@bx/policy';
import type { Logger } from '@bx/runtime';
import type {
  AgentDirectory,
  CellService,
  FileService,
  InputService,
  ScriptLibrary,
  SessionService,
} from '@bx/sessions';
import type { Submissions } from './submissions.js';

/** What the tools act through. */
export class ToolServices {
  constructor(
    readonly agents: AgentDirectory,
    readonly sessions: SessionService,
    readonly cells: CellService,
    readonly files: FileService,
    readonly inputs: InputService,
    readonly library: ScriptLibrary,
    readonly submissions: Submissions,
    readonly log: Logger,
  ) {}
}

/** Where a tool acts: in a session, or else under an agent. */
export interface Place {
  sessionId?: string;
  agent?: string;
}

/** What one MCP caller can reach: their own rights, under one agent if the address names it. */
export class Workspace {
  readonly agentNames: string[];

  constructor(
    readonly services: ToolServices,
    readonly caller: Caller,
    onlyAgent?: string,
  ) {
    if (onlyAgent !== undefined) services.agents.get(caller, onlyAgent);
    const all = services.agents.tenantOf(caller).agents.keys();
    this.agentNames = onlyAgent === undefined ? [...all] : [onlyAgent];
  }

  configOf(agent: string): AgentConfig {
    return this.services.agents.get(this.caller, agent);
  }

  async agentOf({ sessionId, agent }: Place): Promise<string> {
    if (sessionId !== undefined) {
      const session = await this.services.sessions.get(this.caller, sessionId);
      if (!this.agentNames.includes(session.agent)) throw notFound('session');
      if (agent === undefined || agent === session.agent) return session.agent;
      throw new BxError('invalid_request', `This session belongs to the agent "${session.agent}".`);
    }

    const chosen = agent ?? (this.agentNames.length === 1 ? this.agentNames[0] : undefined);
    if (chosen !== undefined && this.agentNames.includes(chosen)) return chosen;
    const known = this.agentNames.join(', ') || 'the tenant has none';
    throw new BxError('unknown_agent', `Give "agent" as one of these: ${known}.`);
  }

  async agentOfCell(cellId: string): Promise<string> {
    const { sessionId } = await this.services.cells.get(this.caller, cellId);
    return this.agentOf({ sessionId });
  }

  async owns({ sessionId }: Cell): Promise<boolean> {
    const { subject } = await this.services.sessions.get(this.caller, sessionId);
    return subject === this.caller.subject;
  }

  /** What code could call there, saved scripts included. */
  async operations(agent: string): Promise<Operation[]> {
    const { agents, library } = this.services;
    const usable = await agents.usableOperations(this.caller, agent);
    const scripts = await library.operationsOver(this.caller, usable);
    return [...usable, ...scripts];
  }

  /** The cell as it stands at the latest after `seconds`. Giving up on it does not stop it. */
  async awaitCell(
    id: string,
    seconds: number,
    signal: AbortSignal,
    through: { throughPeople?: boolean; requestsInHand?: string[] },
  ): Promise<Cell> {
    const late = new AbortController();
    const timer = setTimeout(() => late.abort(), seconds * 1000);
    try {
      const either = AbortSignal.any([signal, late.signal]);
      const options = { throughOutages: true, ...through };
      return await this.services.cells.wait(this.caller, id, either, options);
    } finally {
      clearTimeout(timer);
    }
  }
}
