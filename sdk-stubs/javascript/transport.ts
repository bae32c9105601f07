// JSON-RPC 2.0 to the proxy. The kernel carries the lines, and decides when each reply is seen.

import { BxError } from './errors.js';
import { host } from './host.js';
import { decode, encode } from './wire.js';

interface Reply {
  result?: unknown;
  error?: { message: string; data?: { code?: string; status?: number } };
}

interface Pending extends PromiseWithResolvers<unknown> {
  /** A long list arrives in chunks; code sees none of it unless it ends well. */
  chunks: unknown[][];
}

const pending = new Map<number, Pending>();

export function request<T>(method: string, params: unknown): Promise<T> {
  const id = host.send(method, encode(params));
  if (id === undefined) throw new BxError('too_large', 'The arguments are over the limit of 1 MB');
  const call: Pending = { ...Promise.withResolvers(), chunks: [] };
  pending.set(id, call);
  return call.promise as Promise<T>;
}

export function receiveRows(id: number, line: string, hasLongNumbers: boolean): void {
  const { params } = decode(line, hasLongNumbers) as { params: { rows: unknown[] } };
  pending.get(id)?.chunks.push(params.rows);
}

export function receiveReply(id: number, line: string, hasLongNumbers: boolean): void {
  const call = pending.get(id);
  if (!call) return;
  pending.delete(id);

  const { result, error } = decode(line, hasLongNumbers) as Reply;
  if (error) call.reject(toError(error));
  else if (call.chunks.length === 0) call.resolve(result);
  else call.resolve([...call.chunks, (result as { rows: unknown[] }).rows].flat());
}

function toError({ message, data = {} }: NonNullable<Reply['error']>): BxError {
  const error = new BxError(data.code ?? 'internal', message);
  return Object.assign(error, { status: data.status, details: data });
}
