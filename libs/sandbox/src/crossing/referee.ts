import type { Reply, Runtime } from '../sandbox.js';
import { besideOf, otherThan } from './joint-tape.js';
import type { Turn } from './turn.js';

const MAX_NESTING = 32;

const NAMES = { python: 'Python', javascript: 'JavaScript' };

interface Side {
  /** Set while it waits for its turn. */
  waiting?: { since: number; resume: (reply: Reply) => void };
  awayMs: number;
  /** Changes to `bx.shared` that it has yet to hear of. */
  unheard: Turn['shared'];
}

/** Passes the turn between a cell's two kernels, so that a replay runs their code in one order. */
export class Referee {
  private readonly sides: Record<Runtime, Side> = {
    python: { awayMs: 0, unheard: {} },
    javascript: { awayMs: 0, unheard: {} },
  };
  private depth = 0;
  private isOver = false;
  /** The first call, until the other kernel is ready for it. */
  private opening: Reply | undefined;

  constructor(
    private readonly mayCross: boolean,
    private readonly startOther: () => void,
  ) {}

  /** Time in which the other kernel had the turn, which counts against that one's limit. */
  awayMs(runtime: Runtime): number {
    const { awayMs, waiting } = this.sides[runtime];
    return awayMs + (waiting ? performance.now() - waiting.since : 0);
  }

  /** Resolves to what the kernel is to do next; to nothing if it has broken the protocol. */
  async pass(from: Runtime, turn: Turn): Promise<Reply | undefined> {
    if (!this.isInOrder(turn)) return undefined;
    const { call, answer, shared, clock, printed } = turn;
    const to = otherThan(from);
    this.note(to, shared);
    if (this.opening) return this.take(from, this.opening);
    const error = call && this.refusal(to);
    if (error) return { answer: { error } };

    this.depth += call ? 1 : -1;
    const reply = { call, answer, beside: besideOf(from, clock, printed) };
    const next = new Promise<Reply>((resume) => {
      this.sides[from].waiting = { since: performance.now(), resume };
    });
    if (!this.resume(to, reply)) {
      this.opening = reply;
      this.startOther();
    }
    return next;
  }

  /** Tells the kernel that serves that the cell is over. False if it was not waiting to hear. */
  end(serving: Runtime, lastChanges: Turn['shared']): boolean {
    this.isOver = true;
    this.note(serving, lastChanges);
    return this.resume(serving, {});
  }

  private isInOrder({ call, answer }: Turn): boolean {
    if (this.isOver) return false;
    if (this.opening) return !call && !answer;
    return call ? !answer : !!answer && this.depth > 0;
  }

  private note(to: Runtime, changes: Turn['shared']): void {
    this.sides[to].unheard = { ...this.sides[to].unheard, ...changes };
  }

  /** False if the kernel does not wait. */
  private resume(runtime: Runtime, reply: Reply): boolean {
    const side = this.sides[runtime];
    const { waiting } = side;
    if (!waiting) return false;
    side.awayMs = this.awayMs(runtime);
    side.waiting = undefined;
    waiting.resume(this.take(runtime, reply));
    return true;
  }

  private take(runtime: Runtime, reply: Reply): Reply {
    const side = this.sides[runtime];
    const shared = side.unheard;
    side.unheard = {};
    this.opening = undefined;
    return { ...reply, shared };
  }

  private refusal(callee: Runtime): { code: string; message: string } | undefined {
    if (!this.mayCross) {
      return { code: 'unsupported_language', message: `This agent may not use ${NAMES[callee]}.` };
    }
    if (this.depth < MAX_NESTING) return undefined;
    const message = `Calls between Python and JavaScript may nest ${MAX_NESTING} deep.`;
    return { code: 'nested_too_deep', message };
  }
}
