import type { GuestAnswer } from '../guest/bridge.js';
import type { Beside, Turn } from '../messages.js';
import { limitBehind, traceOf } from './failures.js';
import type { Machine } from './machine.js';
import type { SharedTexts } from './shared-texts.js';

const EARLIER_GUEST = {
  code: 'runtime_error',
  message:
    "This session's JavaScript was begun by an earlier release, and cannot be called. Use bx.shared, or a new session.",
};

/** JavaScript's end of calls between the languages. libs/sandbox/src/crossing has the protocol. */
export class PythonLink {
  /** While Python has the turn, no code runs here. */
  isWaiting = false;
  /** The Python cell, whose calls this kernel served, has ended. */
  isOver = false;
  /** Functions that Python has called, and that have yet to answer. */
  open = 0;
  private arrived: Turn | undefined;

  constructor(
    private readonly shared: SharedTexts,
    private readonly send: (turn: Turn) => void,
    public beside: Beside | undefined,
  ) {}

  handOver(turn: Turn): void {
    this.isWaiting = true;
    if (turn.answer) this.open--;
    this.send({ ...turn, shared: this.shared.takeChanges() });
  }

  receive(turn: Turn): void {
    this.arrived = turn;
  }

  /** Hands over the turn. False if the code has nothing for Python. */
  offer(machine: Machine, awaitsProxy: boolean, awaitsTimer: boolean): boolean {
    const json = machine.canCross && machine.call('nextTurn', awaitsProxy, awaitsTimer);
    if (!json) return false;
    const { call, answer } = JSON.parse(String(json)) as Pick<Turn, 'call'> & {
      answer?: GuestAnswer;
    };
    this.handOver({ call, answer: answer && withTrace(answer) });
    return true;
  }

  /** False if Python still has the turn. */
  deliver(machine: Machine): boolean {
    if (!this.arrived) return false;
    const { call, answer, shared = {}, beside = this.beside } = this.arrived;
    this.arrived = undefined;
    this.isWaiting = false;
    this.isOver = !call && !answer;
    this.beside = beside;
    this.shared.apply(shared);
    if (call) this.open++;

    const changed = Object.keys(shared);
    if (machine.canCross) machine.call('receiveTurn', JSON.stringify({ call, answer, changed }));
    else if (call) this.handOver({ answer: { error: EARLIER_GUEST } });
    return true;
  }
}

/** A function that broke a limit stops the cell, as it would in a cell of its own. */
function withTrace({ thrown, facts, ...answer }: GuestAnswer): Turn['answer'] {
  if (!thrown) return answer;
  const { code = 'runtime_error', message, stack } = thrown;
  if (limitBehind(message)) {
    const [name, ...words] = message.split(': ');
    throw Object.assign(new Error(words.join(': ')), { name, stack });
  }
  return { ...answer, error: { code, message: [message, ...traceOf(stack)].join('\n'), facts } };
}
