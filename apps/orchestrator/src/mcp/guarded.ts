import { BxError } from '@bx/contract';
import { loggable } from '@bx/runtime';
import type { Workspace } from './workspace.js';

/** The SDK shows a thrown message to the client, so only expected failures may keep theirs. */
export function guarded<Args extends unknown[], Result>(
  { services }: Workspace,
  handler: (...args: Args) => Promise<Result>,
): (...args: Args) => Promise<Result> {
  return (...args) =>
    handler(...args).catch((cause: unknown) => {
      if (cause instanceof BxError) {
        throw new Error(`Error (${cause.code}): ${cause.message}`, { cause });
      }
      services.log.error(loggable(cause), 'An MCP request failed unexpectedly');
      throw new Error('Error (internal): The request failed. The log has the cause.', { cause });
    });
}
