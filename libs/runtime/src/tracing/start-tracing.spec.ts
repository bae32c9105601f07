import { describe, expect, it } from '@jest/globals';
import { readSettings } from './otel-settings.js';
import { inSpan, traceparent } from './spans.js';
import { startTracing } from './start-tracing.js';

const COLLECTOR = { OTEL_EXPORTER_OTLP_ENDPOINT: 'http://collector.invalid' };

it.each([
  {},
  { ...COLLECTOR, OTEL_SDK_DISABLED: 'true' },
  { ...COLLECTOR, OTEL_TRACES_EXPORTER: 'none' },
])('adds not even a promise to the work under %j', async (env) => {
  await startTracing('bx', env, () => undefined);
  let work: Promise<unknown> | undefined;
  const result = inSpan('cell', {}, () => (work = Promise.resolve(traceparent())));
  expect(result).toBe(work);
  expect(await result).toBeUndefined();
});

describe('the standard variables', () => {
  it.each([
    [undefined, /^ParentBased\{root=TraceIdRatioBased\{1\}/],
    ['always_off', /^TraceIdRatioBased\{0\}/],
    ['parentbased_traceidratio', /^ParentBased\{root=TraceIdRatioBased\{0.25\}/],
  ])('choose the sampler %s', (name, expected) => {
    const { sampler } = readSettings({
      OTEL_TRACES_SAMPLER: name,
      OTEL_TRACES_SAMPLER_ARG: '0.25',
    });
    expect(sampler.toString()).toMatch(expected);
  });

  it.each([
    ['OTEL_EXPORTER_OTLP_ENDPOINT', 'collector:4318'],
    ['OTEL_EXPORTER_OTLP_PROTOCOL', 'grpc'],
    ['OTEL_TRACES_SAMPLER', 'xray'],
    ['OTEL_TRACES_SAMPLER_ARG', '25'],
  ])('are refused by name: %s=%s', (name, value) => {
    expect(() => readSettings({ [name]: value })).toThrow(`The environment variable ${name} must`);
  });
});
