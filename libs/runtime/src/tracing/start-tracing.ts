import { useTracer } from './spans.js';

/** Turns tracing on if the standard variables name a collector. Otherwise the SDK is never loaded. */
export async function startTracing(
  serviceName: string,
  env: NodeJS.ProcessEnv,
  onError: (error: unknown) => void,
): Promise<{ close(): Promise<void> }> {
  const endpoint = env.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT || env.OTEL_EXPORTER_OTLP_ENDPOINT;
  const isOff =
    env.OTEL_SDK_DISABLED?.toLowerCase() === 'true' || env.OTEL_TRACES_EXPORTER === 'none';
  if (!endpoint || isOff) return { close: () => Promise.resolve() };

  const [{ OtlpTracer }, { readSettings }] = await Promise.all([
    import('./otlp-tracer.js'),
    import('./otel-settings.js'),
  ]);
  const tracer = new OtlpTracer(serviceName, readSettings(env), onError);
  useTracer(tracer);
  return {
    async close() {
      useTracer(undefined);
      await tracer.close().catch(onError);
    },
  };
}
