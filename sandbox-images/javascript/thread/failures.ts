import { insteadOf } from '../advice.js';
import type { Thrown } from '../guest/bridge.js';
import type { CellRequest, Stopped, StopReason } from '../messages.js';
import { sourceLine } from '../syntax/cell-syntax-error.js';

const FRAME = /^ +at (?:(.*) \()?(<cell \d+>):(\d+):(\d+)\)?$/gm;
const MAX_FRAMES = 15;

const HINTS: [RegExp, string][] = [
  [
    /^ReferenceError: .* is not defined/,
    "Only top-level declarations last between cells. Python's functions are in bx.python, and its values come through bx.shared.",
  ],
  [
    /^TypeError: .*(not a function|not iterable)/,
    'If the value came from bx, tools or task, check that the call was awaited.',
  ],
  [
    /^TypeError: .*bigint/i,
    'An integer too large for a number arrives as a BigInt. Use String(value) or BigInt arithmetic.',
  ],
];

const LIMITS: [messageStart: string, reason: StopReason][] = [
  ['InternalError: out of memory', 'out_of_memory'],
  ['Error: wasm_malloc failed', 'out_of_memory'],
  ['RangeError: Maximum call stack size exceeded', 'stack_overflow'],
  ['InternalError: interrupted', 'timeout'],
];

interface Frame {
  name?: string;
  file: string;
  line: number;
}

/** The code's own frames, innermost first. */
function framesOf(stack: string): Frame[] {
  return (
    [...stack.matchAll(FRAME)]
      // QuickJS says 1:1 where it has no position, as in an empty loop.
      .filter(([, name, , line, column]) => name !== '<eval>' || `${line}:${column}` !== '1:1')
      .map(([, name, file = '', line]) => ({ name, file, line: Number(line) }))
  );
}

function lineIn(stack: string, { filename }: CellRequest): number | undefined {
  return framesOf(stack).find(({ file }) => file === filename)?.line;
}

/** Only the running cell's code is at hand to quote. */
export function traceOf(stack: string, cell?: CellRequest): string[] {
  const frames = framesOf(stack).slice(0, MAX_FRAMES);
  return frames.flatMap(({ name, file, line }) => {
    const place = `  at ${file}, line ${line}`;
    const named = name && !name.startsWith('<') ? `${place}, in ${name.slice(0, 100)}` : place;
    return file === cell?.filename ? [named, `    ${sourceLine(cell.code, line)}`] : [named];
  });
}

export function describeFailure({ message, stack, code }: Thrown, cell: CellRequest): object {
  const missing = /^(?:Unhandled rejection: )?ReferenceError: (\S+) is not defined/.exec(
    message,
  )?.[1];
  const hint = insteadOf(missing ?? '') ?? HINTS.find(([pattern]) => pattern.test(message))?.[1];
  return {
    code: code ?? 'runtime_error',
    message,
    line: lineIn(stack, cell),
    traceback: [message, ...traceOf(stack, cell)].join('\n'),
    hints: hint ? [hint] : undefined,
  };
}

/** The limit that an error stands for. One that only quotes such words stands for none. */
export function limitBehind(message: string): StopReason | undefined {
  const own = message.replace(/^Unhandled rejection: /, '');
  return LIMITS.find(([start]) => own.startsWith(start))?.[1];
}

export function stopped(reason: StopReason, stack: string, cell: CellRequest): Stopped {
  return { stopped: { reason, line: lineIn(stack, cell) } };
}
