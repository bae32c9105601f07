import { BxError, messageOf } from '@bx/contract';
import { UpstreamError } from '@bx/plugin';
import { ProtocolError } from '@modelcontextprotocol/client';
import { NOT_RUN } from '../write-replies.js';

/** The server's words may quote data, so they travel as the body, where masks apply. */
export function protocolFailure(connector: string, error: unknown): BxError {
  if (error instanceof BxError) return error;
  const code = error instanceof ProtocolError ? Number(error.code) : undefined;
  const what = code === undefined ? 'something that bx cannot use' : `the error ${code}`;
  return new UpstreamError(`The ${connector} server answered with ${what}`, {
    body: messageOf(error),
    mayHaveActed: !NOT_RUN.includes(code ?? 0),
  });
}
