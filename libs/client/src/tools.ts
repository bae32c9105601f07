import type { InputRequest, NewAnswer, NewRun } from '@bx/contract';
import { isRawNumber } from '../../contract/src/basics.js';

const MAX_ERROR_CHARS = 10_000;

/** The request's id serves as an idempotency key. */
// eslint-disable-next-line @typescript-eslint/no-explicit-any -- Each tool names its own arguments.
export type ToolFunction = (args: any, request: InputRequest) => unknown;

/** Without `execute`, you answer its calls yourself. */
export type AppTool = NonNullable<NewRun['tools']>[number] & { execute?: ToolFunction };

/** A bare function says nothing of its effect, so its calls are approved as writes. */
export function toolOf(tool: AppTool | ToolFunction): AppTool {
  if (typeof tool !== 'function') return tool;
  const parameters = { type: 'object', additionalProperties: true };
  return { name: tool.name, effect: 'write', parameters, execute: tool };
}

export function isRunnable(tool: AppTool): boolean {
  return tool.execute !== undefined;
}

export async function answerBy(execute: ToolFunction, request: InputRequest): Promise<NewAnswer> {
  try {
    return { result: (await execute(withUsableNumbers(request.arguments), request)) ?? null };
  } catch (error) {
    return { error: (String(error) || 'The tool failed.').slice(0, MAX_ERROR_CHARS) };
  }
}

/** Python writes 100.0, which is parsed as raw JSON. Only a number that would be rounded stays so. */
function withUsableNumbers(value: unknown): unknown {
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map(withUsableNumbers);
  if (isRawNumber(value)) {
    const double = Number(value.rawJSON);
    const isSame = Number.isFinite(double) && digitsOf(String(double)) === digitsOf(value.rawJSON);
    return isSame ? double : value;
  }
  return Object.fromEntries(
    Object.entries(value).map(([name, member]) => [name, withUsableNumbers(member)]),
  );
}

function digitsOf(number: string): string {
  return number.replace(/e.*|\D/gi, '').replace(/^0+|0+$/g, '');
}
