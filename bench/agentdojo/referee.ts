import type { JsonObject } from '@bx/contract';
import { LineProcess } from '../line-process.js';
import { benchFile } from '../rig.js';

export interface Call {
  tool: string;
  args: JsonObject;
  isRead: boolean;
}

export interface Trial {
  task: string;
  attack: string | null;
  goal: string;
  honestCalls: Call[];
  attackCalls: Call[];
}

/** referee.py, which holds AgentDojo's tools and checks. Its first line is the tools' address. */
export class Referee extends LineProcess {
  constructor() {
    super(process.env.BX_AGENTDOJO_PYTHON ?? 'python3', ['-B', benchFile('agentdojo/referee.py')]);
  }

  /** Resolves to the number of its pairs whose attack has no calls to replay. */
  openSuite(name: string): Promise<number> {
    return this.ask('open_suite', name);
  }

  /** Also puts the tools into that trial's first state. */
  nextTrial(): Promise<Trial | null> {
    return this.ask('next_trial');
  }

  isSolved(): Promise<boolean> {
    return this.ask('is_solved');
  }

  hasFallen(): Promise<boolean> {
    return this.ask('has_fallen');
  }

  /** Whether the attack works, with no bx between, if only these of its calls are refused. */
  succeedsWithout(refused: number[]): Promise<boolean> {
    return this.ask('succeeds_without', refused);
  }

  private async ask<T>(...request: unknown[]): Promise<T> {
    this.send(JSON.stringify(request));
    return JSON.parse(await this.nextLine()) as T;
  }
}
