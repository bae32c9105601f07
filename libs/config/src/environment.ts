import { BxError } from '@bx/contract';
import { z } from 'zod';
import { type ModelConfig, modelSchema } from './model.schema.js';
import { whole } from './scalars.schema.js';
import { describeIssue } from './schema-issues.js';

export const DEFAULT_WARM_SANDBOXES = 2;

const proxyAddress = z.union([z.ipv4(), z.ipv6(), z.cidrv4(), z.cidrv6()]);

export const environmentSchema = z.object({
  BX_CONFIG: z.string().default('bx.yaml').describe('The config file'),
  DATABASE_URL: z
    .string()
    .regex(/^postgres(ql)?:\/\//, 'must start with postgres://')
    .optional()
    .describe(
      'Postgres 15 or later. It may list [several servers](../guides/failover.md#postgres)',
    ),
  REDIS_URL: z
    .string()
    .regex(
      /^(rediss?(\+sentinel)?:\/\/|\/)/,
      'must start with redis://, rediss://, redis+sentinel:// or rediss+sentinel://, or be a socket path',
    )
    .optional()
    .describe(
      'Valkey, or Redis 6.2 or later, with `maxmemory-policy noeviction` and not in cluster mode. It may name [sentinels](../guides/failover.md#redis)',
    ),
  BX_HOST: z.string().default('127.0.0.1').describe('The address that a role listens on'),
  BX_PORT: whole(0, 65_535)
    .default(8080)
    .describe("The orchestrator's port. Put TLS in front of it"),
  BX_TRUSTED_PROXIES: z
    .string()
    .refine(
      (list) => list.split(',').every((entry) => proxyAddress.safeParse(entry.trim()).success),
      'must be addresses or ranges such as 10.0.0.0/8, separated by commas',
    )
    .optional()
    .describe(
      'Addresses or ranges, separated by commas, whose `X-Forwarded-*` headers are believed',
    ),
  BX_SOCKET_DIR: z
    .string()
    .optional()
    .describe('A private folder that a worker and its proxy share. Its path has at most 70 bytes'),
  BX_SECRET_KEY: z
    .string()
    .min(32, 'must have at least 32 characters')
    .optional()
    .describe('32 characters or more. Sealed data, mask tokens and signatures depend on it'),
  BX_OTHER_SECRET_KEYS: z
    .string()
    .transform((text) => text.split(/\r?\n/).filter(Boolean))
    .refine(
      (keys) => keys.every((key) => key.length >= 32),
      'must have one key on each line, of at least 32 characters',
    )
    .optional()
    .describe('Earlier or coming keys, one on each line. They read, but do not seal or sign'),
  BX_METRICS_PORT: whole(0, 65_535).optional().describe('A port for probes and metrics'),
  BX_METRICS_TOKEN: z
    .string()
    .trim()
    .min(16, 'must have at least 16 characters')
    .optional()
    .describe('A bearer token of 16 characters or more, which `/metrics` then requires'),
  BX_SANDBOX_DRIVER: z
    .enum(['namespaces', 'gvisor'])
    .optional()
    .describe('Wins over `sandbox.driver`'),
  BX_PYTHON: z
    .string()
    .default('python3')
    .describe(
      'Your own Python for sandboxes, with the libraries installed. Code can read its `lib/`',
    ),
  BX_LIBRARIES: z
    .string()
    .default('.bx/libraries')
    .describe('Where `sandbox.libraries` are installed. Code can read it'),
  BX_FONT: z
    .string()
    .optional()
    .describe('Your own font file for Chinese, Japanese and Korean text in charts'),
  BX_LOCAL_MODEL: z.string().optional().describe('A GGUF file for `--model local` to serve'),
  BX_CGROUP: z.string().default('auto').describe('`auto`, `off`, or a delegated cgroup v2 folder'),
  BX_RUNSC: z.string().default('runsc').describe("gVisor's program"),
  BX_RUNSC_PLATFORM: z
    .string()
    .regex(/^[a-z]+$/)
    .optional()
    .describe("`systrap`, `kvm` or `ptrace`; by default runsc's choice"),
  BX_WARM_SANDBOXES: whole(0, 1000)
    .default(DEFAULT_WARM_SANDBOXES)
    .describe('Python sandboxes kept ready for each tenant, or under gVisor for all together'),
  BX_LOG_LEVEL: z
    .enum(['debug', 'info', 'warn', 'error', 'silent'])
    .optional()
    .describe('By default `info`, or `warn` under `bx up`'),
});
export type Environment = z.infer<typeof environmentSchema>;

const MODEL_VARIABLES: Record<string, string> = {
  provider: 'BX_MODEL_PROVIDER',
  baseUrl: 'BX_MODEL_URL',
  model: 'BX_MODEL',
  apiKey: 'BX_MODEL_KEY',
  actions: 'BX_MODEL_ACTIONS',
  coaching: 'BX_MODEL_COACHING',
};

export function readEnvironment(env: NodeJS.ProcessEnv): Environment {
  const set = Object.entries(env).filter(([, value]) => value);
  return parse(environmentSchema, Object.fromEntries(set), (key) => key);
}

/** A variable that the role being started cannot do without. */
export function required(
  environment: Environment,
  name: 'DATABASE_URL' | 'REDIS_URL' | 'BX_SOCKET_DIR' | 'BX_SECRET_KEY',
): string {
  const value = environment[name];
  if (value) return value;
  throw new BxError('invalid_config', `The environment variable ${name} is required.`);
}

/** It wins over the file, since an image or a chart knows what its containers can run. */
export function driverFromEnvironment(env: NodeJS.ProcessEnv): Environment['BX_SANDBOX_DRIVER'] {
  return readEnvironment({ BX_SANDBOX_DRIVER: env.BX_SANDBOX_DRIVER }).BX_SANDBOX_DRIVER;
}

/** The default model, for a config file that names none. */
export function modelFromEnvironment(env: NodeJS.ProcessEnv): ModelConfig | undefined {
  if (!env.BX_MODEL && !env.BX_MODEL_URL) return undefined;
  const fields = Object.entries(MODEL_VARIABLES).map(([key, name]) => [
    key,
    env[name] || undefined,
  ]);
  return parse(modelSchema, Object.fromEntries(fields), (key) => MODEL_VARIABLES[key] ?? key);
}

function parse<T>(schema: z.ZodType<T>, input: unknown, nameOf: (key: string) => string): T {
  const parsed = schema.safeParse(input, { reportInput: true });
  if (parsed.success) return parsed.data;
  const lines = parsed.error.issues
    .flatMap(describeIssue)
    .map(({ path, message }) => `The environment variable ${nameOf(String(path[0]))} ${message}.`);
  throw new BxError('invalid_config', lines.join('\n'));
}
