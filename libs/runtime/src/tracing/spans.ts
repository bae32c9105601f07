import { BxError } from '@bx/contract';

/** Ids, names from the config, counts and codes. Never code, arguments, results or messages. */
export type Attributes = Record<string, string | number | undefined>;

export interface SpanOptions {
  /** A W3C traceparent to continue. Null starts a trace; without it, the active span is the parent. */
  parent?: string | null;
  kind?: 'server' | 'client' | 'consumer';
  attributes?: Attributes;
  startedAt?: Date;
}

export interface Span {
  readonly traceId: string;
  readonly traceparent: string | undefined;
  /** Makes this the active span for the work, and for all that it starts. */
  activate<T>(work: () => T): T;
  describe(attributes: Attributes): void;
  fail(code: string): void;
  end(): void;
}

export interface Tracer {
  open(name: string, options: SpanOptions): Span;
  active(): Span | undefined;
}

/** One for the process, as OpenTelemetry's context is. Without it, nothing here does anything. */
let tracer: Tracer | undefined;

export function useTracer(next: Tracer | undefined): void {
  tracer = next;
}

export function openSpan(name: string, options: SpanOptions): Span | undefined {
  return tracer?.open(name, options);
}

export function inSpan<T>(name: string, options: SpanOptions, work: () => Promise<T>): Promise<T> {
  const span = openSpan(name, options);
  if (!span) return work();
  return span.activate(async () => {
    try {
      return await work();
    } catch (error) {
      span.fail(error instanceof BxError ? error.code : 'internal');
      throw error;
    } finally {
      span.end();
    }
  });
}

export function describeSpan(attributes: Attributes): void {
  tracer?.active()?.describe(attributes);
}

/** For a failure that is returned, not thrown. Without a code it does nothing. */
export function failSpan(code: string | undefined): void {
  if (code) tracer?.active()?.fail(code);
}

/** What to store with work that another process will take up. */
export function traceparent(): string | undefined {
  return tracer?.active()?.traceparent;
}

export function currentTraceId(): string | undefined {
  return tracer?.active()?.traceId;
}
