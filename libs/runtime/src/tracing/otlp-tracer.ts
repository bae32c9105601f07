import { AsyncLocalStorage } from 'node:async_hooks';
import {
  defaultTextMapGetter,
  defaultTextMapSetter,
  ROOT_CONTEXT,
  SpanKind,
  SpanStatusCode,
  trace,
  type Tracer as SdkTracer,
} from '@opentelemetry/api';
import { setGlobalErrorHandler, W3CTraceContextPropagator } from '@opentelemetry/core';
import { OTLPTraceExporter } from '@opentelemetry/exporter-trace-otlp-http';
import { detectResources, envDetector, resourceFromAttributes } from '@opentelemetry/resources';
import { BatchSpanProcessor, TracerProvider } from '@opentelemetry/sdk-trace';
import type { Settings } from './otel-settings.js';
import type { Span, SpanOptions, Tracer } from './spans.js';

const KINDS = { server: SpanKind.SERVER, client: SpanKind.CLIENT, consumer: SpanKind.CONSUMER };

/** Never registered as the global provider, so no library can add prompts or rows to a trace. */
export class OtlpTracer implements Tracer {
  private readonly current = new AsyncLocalStorage<Span>();
  private readonly propagator = new W3CTraceContextPropagator();
  private readonly provider: TracerProvider;
  private readonly tracer: SdkTracer;

  constructor(serviceName: string, settings: Settings, onError: (error: unknown) => void) {
    setGlobalErrorHandler(onError);
    const exporter = new OTLPTraceExporter();
    this.provider = new TracerProvider({
      sampler: settings.sampler,
      resource: resourceFromAttributes({ 'service.name': serviceName }).merge(
        detectResources({ detectors: [envDetector] }),
      ),
      spanProcessors: [new BatchSpanProcessor({ exporter, ...settings.batching })],
    });
    this.tracer = this.provider.getTracer('bx');
  }

  active(): Span | undefined {
    return this.current.getStore();
  }

  open(name: string, options: SpanOptions): Span {
    const { parent = this.active()?.traceparent, kind, attributes, startedAt } = options;
    const span = this.tracer.startSpan(
      name,
      { kind: kind && KINDS[kind], attributes, startTime: startedAt },
      this.propagator.extract(ROOT_CONTEXT, { traceparent: parent }, defaultTextMapGetter),
    );
    const carrier: { traceparent?: string } = {};
    this.propagator.inject(trace.setSpan(ROOT_CONTEXT, span), carrier, defaultTextMapSetter);

    const opened: Span = {
      traceId: span.spanContext().traceId,
      traceparent: carrier.traceparent,
      activate: (work) => this.current.run(opened, work),
      describe: (more) => void span.setAttributes(more),
      fail: (code) =>
        void span.setAttribute('error.type', code).setStatus({ code: SpanStatusCode.ERROR }),
      end: () => span.end(),
    };
    return opened;
  }

  close(): Promise<void> {
    return this.provider.shutdown();
  }
}
