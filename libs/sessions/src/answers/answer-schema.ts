import { createContext, Script } from 'node:vm';
import { BxError, type Json, messageOf, withPlainNumbers } from '@bx/contract';
import { Ajv, type ErrorObject, type ValidateFunction } from 'ajv';
import formats from 'ajv-formats';
import { Ajv2019 } from 'ajv/dist/2019.js';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { jsonValuesIn } from './json-in-text.js';

const MAX_SCHEMA_CHARS = 20_000;
const MAX_CHECK_MS = 1000;
const MAX_REPORTED = 8;
const MAX_KEPT = 100;

export type Fit = { value: Json } | { problem: string };

/** The subagents of one fan-out share a schema, and compiling it takes far longer than using it. */
const compiled = new Map<string, ValidateFunction>();

/** A caller's JSON Schema for an answer. */
export class AnswerSchema {
  readonly text: string;
  private readonly validate: ValidateFunction;

  /** Throws a BxError with this code if the schema cannot be used. */
  static check(schema: object, code: string, name?: string): void {
    void new AnswerSchema(schema, code, name);
  }

  constructor(schema: object, code = 'invalid_request', name = "The answer's schema") {
    this.text = JSON.stringify(schema);
    if (this.text.length > MAX_SCHEMA_CHARS) {
      const message = `${name} is over the limit of ${MAX_SCHEMA_CHARS} characters.`;
      throw new BxError('too_large', message);
    }
    try {
      this.validate = compiled.get(this.text) ?? compile(this.text);
    } catch (error) {
      throw new BxError(code, `${name} is not usable: ${messageOf(error)}`, {
        cause: error,
      });
    }
  }

  /** Finds the value in a model's reply, which may wrap it in a fence or a sentence. */
  fit(reply: string): Fit {
    let problem: string | undefined;
    for (const value of jsonValuesIn(reply)) {
      const found = this.problemWith(value);
      if (!found) return { value };
      problem ??= found;
    }
    // Models leave the quotes off an answer that is only a string.
    const wantsText = [(this.validate.schema as { type?: unknown }).type].flat().includes('string');
    const asText = this.problemWith(reply);
    if (!asText && (wantsText || !problem)) return { value: reply };
    return { problem: problem ?? (wantsText && asText ? asText : 'it is not JSON') };
  }

  problemWith(value: Json): string | undefined {
    const plain = withPlainNumbers(value);
    try {
      if (withinTime(() => this.validate(plain))) return undefined;
    } catch (error) {
      const message = `The answer could not be checked against its schema: ${messageOf(error)}`;
      throw new BxError('answer_invalid', message);
    }
    return (this.validate.errors ?? []).slice(0, MAX_REPORTED).map(describeError).join('; ');
  }
}

function compile(text: string): ValidateFunction {
  const { $schema, $async, ...schema } = JSON.parse(text) as Record<string, unknown>;
  const draft = typeof $schema === 'string' ? $schema : '';
  const Dialect = draft.includes('draft-0') ? Ajv : draft.includes('2019') ? Ajv2019 : Ajv2020;
  // Without the precision, 19.99 would not be a multiple of 0.01.
  const ajv = new Dialect({
    strict: false,
    allErrors: true,
    logger: false,
    multipleOfPrecision: 6,
  });
  formats.default(ajv);
  const validate = ajv.compile(schema);

  if (compiled.size >= MAX_KEPT) compiled.clear();
  compiled.set(text, validate);
  return validate;
}

const timer = { context: createContext(), script: new Script('work()') };

/** A schema's `pattern` can backtrack for ever, and only a script's timeout can interrupt that. */
export function withinTime<T>(work: () => T): T {
  timer.context.work = work;
  const before = process.threadCpuUsage();
  for (;;) {
    try {
      return timer.script.runInContext(timer.context, { timeout: MAX_CHECK_MS }) as T;
    } catch (error) {
      // On a busy host the time may have gone to other processes.
      const wasStarved = process.threadCpuUsage(before).user / 1000 < MAX_CHECK_MS / 4;
      const isTimeout = (error as NodeJS.ErrnoException).code === 'ERR_SCRIPT_EXECUTION_TIMEOUT';
      if (!isTimeout || !wasStarved) throw error;
    }
  }
}

function describeError({ instancePath, message, params }: ErrorObject): string {
  const detail: unknown = params.additionalProperty ?? params.allowedValues ?? params.allowedValue;
  const suffix = detail === undefined ? '' : ` (${JSON.stringify(detail)})`;
  return `${instancePath || 'the answer'} ${message}${suffix}`;
}
