import { BxError, messageOf } from '@bx/contract';
import type { CallHandler, ExecutionContext, NestInterceptor } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import type { Observable } from 'rxjs';
import { endpointOf } from './endpoint.js';
import { parseBody } from './exact-body.js';

const MAX_JSON_BYTES = 1024 * 1024;

/** A body that is still on the wire, so that a handler can refuse before it takes any of it. */
export interface RawBody {
  /** The Content-Type header, as it was sent. */
  mediaType: string | undefined;
  /** Call it once. Rejects with `too_large` as soon as the limit is passed. */
  read(): Promise<Buffer>;
}

export function rawBodyOf(request: FastifyRequest, maxBytes: number): RawBody {
  if (Number(request.headers['content-length']) > maxBytes) throw tooLarge(maxBytes);
  return { mediaType: request.headers['content-type'], read: () => readUpTo(request, maxBytes) };
}

/** Runs after the guard. Any body but a raw one is JSON, so `curl -d` needs no Content-Type. */
export class JsonBodyInterceptor implements NestInterceptor {
  async intercept(context: ExecutionContext, next: CallHandler): Promise<Observable<unknown>> {
    const request = context.switchToHttp().getRequest<FastifyRequest>();
    const isRead = request.method === 'GET' || request.method === 'HEAD';
    if (!isRead && !endpointOf(context.getHandler())?.rawBody) {
      request.body = toJson(await rawBodyOf(request, MAX_JSON_BYTES).read());
    }
    return next.handle();
  }
}

async function readUpTo({ raw }: FastifyRequest, maxBytes: number): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  try {
    for await (const chunk of raw.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
      bytes += chunk.length;
      if (bytes > maxBytes) break;
      chunks.push(chunk);
    }
  } catch (cause) {
    throw new BxError('invalid_request', 'The body was cut off.', { cause });
  }
  if (bytes <= maxBytes) return Buffer.concat(chunks);
  // Closing instead would reset the connection, and many clients would never see the answer.
  raw.resume();
  throw tooLarge(maxBytes);
}

function toJson(body: Buffer): unknown {
  try {
    const text = new TextDecoder('utf-8', { fatal: true }).decode(body);
    return text ? parseBody(text) : undefined;
  } catch (error) {
    throw new BxError('invalid_request', `The body is not JSON in UTF-8: ${messageOf(error)}.`);
  }
}

function tooLarge(maxBytes: number): BxError {
  return new BxError('too_large', `The body is over the limit of ${maxBytes} bytes.`);
}
