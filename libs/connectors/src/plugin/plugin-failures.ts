import { isJsonObject, type Json, messageOf, rootMessageOf } from '@bx/contract';
import { UpstreamError } from '@bx/plugin';
import { z } from 'zod';
import { type Secret, SecretFilter } from '../auth/secret-filter.js';

const SECRET_NAME = /pass|secret|token|key|credential|auth/i;

/** Errors are known by their fields, since a plugin may have its own copy of every class. */
const statedFacts = z.object({
  mayHaveActed: z.boolean(),
  status: z.int().optional().catch(undefined),
  body: z.json().optional().catch(undefined),
  isTransient: z.boolean().optional().catch(undefined),
  retryAfterMs: z.number().nonnegative().optional().catch(undefined),
});

/** Turns whatever a plugin throws into one of bx's errors, without the secrets among its options. */
export class PluginFailures {
  private readonly secrets: SecretFilter;

  constructor(
    private readonly connector: string,
    options: Json,
  ) {
    this.secrets = new SecretFilter(secretsIn(options));
  }

  /**
   * Only the plugin can say that nothing happened: even a refused connection may have been its
   * second. Its words may quote records, so they travel as the body, which masks and rules judge.
   */
  inCall(error: unknown): UpstreamError {
    const facts = statedFacts.safeParse(error).data ?? { mayHaveActed: true, isTransient: true };
    const what = facts.mayHaveActed ? 'plugin failed' : 'system refused the call';
    const body = this.secrets.hide(facts.body ?? wordsOf(error));
    return new UpstreamError(`The ${this.connector} ${what}`, { ...facts, body });
  }

  /** An `UpstreamError` means that the system is away, so bx starts and tries again later. */
  atLoad(error: unknown): Error {
    const { name = 'Error' } = Object(error) as Partial<Error>;
    const message = this.secrets.hideInText(`${name}: ${wordsOf(error)}`);
    const facts = statedFacts.safeParse(error).data;
    return facts?.isTransient
      ? new UpstreamError(message, { mayHaveActed: false, isTransient: true })
      : new Error(message);
  }
}

function wordsOf(error: unknown): string {
  return [...new Set([messageOf(error), rootMessageOf(error)])].join(': ');
}

function secretsIn(value: Json, path = ''): Secret[] {
  if (typeof value === 'string') return SECRET_NAME.test(path) ? [{ value }] : [];
  if (!isJsonObject(value) && !Array.isArray(value)) return [];
  return Object.entries(value).flatMap(([key, item]) => secretsIn(item, `${path}.${key}`));
}
