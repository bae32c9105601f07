import { BxError } from '@bx/contract';
import {
  ParentBasedSampler,
  type Sampler,
  TraceIdRatioBasedSampler,
} from '@opentelemetry/sdk-trace';
import { z } from 'zod';

const SAMPLER = /^(parentbased_)?(always_on|always_off|traceidratio)$/;
const httpUrl = z.url({ protocol: /^https?$/, error: 'must be an http:// or https:// address' });
const protocol = z.string().regex(/^http\//, 'must be http/json: bx sends OTLP over HTTP');
const count = z.coerce.number('must be a number').int().min(1, 'must be 1 or more');

/** The SDK leaves these to its user. The exporter reads headers, certificates and timeouts itself. */
const variablesSchema = z
  .object({
    OTEL_EXPORTER_OTLP_ENDPOINT: httpUrl,
    OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: httpUrl,
    OTEL_EXPORTER_OTLP_PROTOCOL: protocol,
    OTEL_EXPORTER_OTLP_TRACES_PROTOCOL: protocol,
    OTEL_TRACES_SAMPLER: z
      .string()
      .regex(
        SAMPLER,
        'must be always_on, always_off or traceidratio, with or without parentbased_',
      ),
    OTEL_TRACES_SAMPLER_ARG: z.coerce
      .number('must be a number')
      .refine((ratio) => ratio >= 0 && ratio <= 1, 'must be from 0 to 1'),
    OTEL_BSP_SCHEDULE_DELAY: count,
    OTEL_BSP_MAX_QUEUE_SIZE: count,
  })
  .partial();

export interface Settings {
  sampler: Sampler;
  batching: { scheduledDelayMillis?: number; maxQueueSize?: number };
}

export function readSettings(env: NodeJS.ProcessEnv): Settings {
  const set = Object.entries(env).filter(([, value]) => value);
  const { data, error } = variablesSchema.safeParse(Object.fromEntries(set));
  if (error) {
    const lines = error.issues.map(
      ({ path, message }) => `The environment variable ${String(path[0])} ${message}.`,
    );
    throw new BxError('invalid_config', lines.join('\n'));
  }

  const name = data.OTEL_TRACES_SAMPLER ?? 'parentbased_always_on';
  const ratio = name.endsWith('ratio')
    ? (data.OTEL_TRACES_SAMPLER_ARG ?? 1)
    : Number(name.endsWith('always_on'));
  const root = new TraceIdRatioBasedSampler(ratio);
  return {
    sampler: name.startsWith('parentbased_') ? new ParentBasedSampler({ root }) : root,
    batching: {
      scheduledDelayMillis: data.OTEL_BSP_SCHEDULE_DELAY,
      maxQueueSize: data.OTEL_BSP_MAX_QUEUE_SIZE,
    },
  };
}
