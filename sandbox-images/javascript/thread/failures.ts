import type { Thrown } from '../guest/bridge.js';
import type { CellRequest, Stopped, StopReason } from '../messages.js';
import { sourceLine } from '../syntax/cell-syntax-error.js';

const FRAME = /^ +at (?:(.*) \()?(<cell \d+>):(\d+):(\d+)\)?$/gm;
const MAX_FRAMES = 15;

const HINTS: [RegExp, string][] = [
  [
    /^ReferenceError: (fetch|XMLHttpRequest|WebSocket|require|process|Deno|Bun|window|document|fs) is not defined/,
    'There are no files, network, modules or process here. Reach business systems through bx.',
  ],
  [
    /^ReferenceError: .* is not defined/,
    'Only top-level declarations last between cells. Values from Python come through bx.shared.',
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

export function describeFailure({ message, stack, code }: Thrown, cell: CellRequest): object {
  const frames = framesOf(stack).slice(0, MAX_FRAMES);
  const lines = frames.flatMap(({ name, file, line }) => {
    const place = `  at ${file}, line ${line}`;
    const named = name && !name.startsWith('<') ? `${place}, in ${name.slice(0, 100)}` : place;
    return file === cell.filename ? [named, `    ${sourceLine(cell.code, line)}`] : [named];
  });
  const hint = HINTS.find(([pattern]) => pattern.test(message))?.[1];
  return {
    code: code ?? 'runtime_error',
    message,
    line: lineIn(stack, cell),
    traceback: [message, ...lines].join('\n'),
    hints: hint ? [hint] : undefined,
  };
}

/** The limit that an error stands for, if it stands for one. */
export function limitBehind(message: string): StopReason | undefined {
  if (/InternalError: out of memory|wasm_malloc failed/.test(message)) return 'out_of_memory';
  if (/RangeError: Maximum call stack size exceeded/.test(message)) return 'stack_overflow';
  return /InternalError: interrupted/.test(message) ? 'timeout' : undefined;
}

export function stopped(reason: StopReason, stack: string, cell: CellRequest): Stopped {
  return { stopped: { reason, line: lineIn(stack, cell) } };
}
