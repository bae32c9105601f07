// Which call or answer goes to Python next. Calls nest, so the innermost is answered first.

import { ChangeSet } from '../../../sdk-stubs/javascript/changes.js';
import { pack, unpack } from '../../../sdk-stubs/javascript/crossing-values.js';
import { BxError } from '../../../sdk-stubs/javascript/errors.js';
import type { Answer, Call } from '../../../sdk-stubs/javascript/python.js';
import { forgetShared, storeSharedSoFar } from '../../../sdk-stubs/javascript/shared.js';
import { findFunction } from '../../../sdk-stubs/javascript/variables.js';
import { decode, encode } from '../../../sdk-stubs/javascript/wire.js';
import type { GuestAnswer } from './bridge.js';
import { describeThrown } from './thrown.js';

interface Outgoing {
  call: Call;
  resolve: (answer: Answer) => void;
}

/** The cell itself, or a function that Python has called. */
interface Frame {
  queued: Outgoing[];
  answer?: GuestAnswer;
}

const frames: Frame[] = [{ queued: [] }];
const sent: Outgoing[] = [];

export function queueCall(call: Call): Promise<Answer> {
  return new Promise((resolve) => frames.at(-1)?.queued.push({ call, resolve }));
}

/** Takes whether the code waits for the proxy, and for a short timer. Returns JSON, or nothing. */
export function nextTurn(awaitsProxy: boolean, awaitsTimer: boolean): string | undefined {
  const isNested = sent.length > 0;
  const { answer, queued } = frames.at(-1) as Frame;
  // The outermost function's calls are seen through, awaited or not, as a cell's are.
  if (answer && (isNested || (!awaitsProxy && queued.length === 0))) {
    frames.pop();
    for (const left of queued) frames.at(-1)?.queued.push(left);
    return handOver({ answer });
  }
  // The function may yet end, and other tasks' calls would pile up on top of it for nothing.
  if (isNested && (awaitsProxy || awaitsTimer)) return undefined;

  const next = frames.findLast((frame) => frame.queued.length > 0)?.queued.shift();
  if (next) sent.push(next);
  return next && handOver({ call: next.call });
}

/** At the end of a cell. Showing its value may have run code that made a call. */
export function forgetCalls(): void {
  for (const { queued } of frames) queued.length = 0;
}

export function receiveTurn(json: string): void {
  const turn = decode(json, false) as { call?: Call; answer?: Answer; changed: string[] };
  forgetShared(turn.changed);
  if (turn.answer) sent.pop()?.resolve(turn.answer);
  if (!turn.call) return;

  const frame: Frame = { queued: [] };
  frames.push(frame);
  void serve(turn.call).then((answer) => (frame.answer = answer));
}

function handOver(turn: object): string {
  storeSharedSoFar();
  return encode(turn);
}

async function serve({ name, arguments: packed, collects }: Call): Promise<GuestAnswer> {
  async function run(): Promise<GuestAnswer> {
    try {
      return { value: pack(await findFunction(name)(...(unpack(packed) as unknown[]))) };
    } catch (error) {
      return describe(error);
    }
  }
  return collects ? ChangeSet.collectForCaller(run).catch(describe) : run();
}

function describe(error: unknown): GuestAnswer {
  const thrown = describeThrown(error);
  if (!(error instanceof BxError)) return { thrown };
  try {
    const facts = pack([error.status, error.details]);
    return { thrown: { ...thrown, message: String(error.message) }, facts };
  } catch {
    return { thrown };
  }
}
