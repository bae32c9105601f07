import { z } from 'zod';

export const connectorSchema = z.object({
  name: z.string(),
  kind: z.enum(['openapi', 'odata', 'mcp', 'sql', 'http', 'plugin']),
  status: z.enum(['enabled', 'disabled', 'unavailable']),
  operations: z.int(),
  disabledInConfig: z.boolean(),
  disabledAt: z.iso.datetime().optional().describe('When it was turned off through the API'),
  disabledBy: z.string().optional(),
  reason: z.string().optional().describe('Why it was turned off, or could not be loaded'),
  pausedUntil: z.iso.datetime().optional().describe("From the system's Retry-After"),
});
export type Connector = z.infer<typeof connectorSchema>;

export const connectorHealthSchema = z.object({
  state: z
    .enum(['answering', 'failing', 'unused'])
    .describe("By its last call. A system's refusal of one request, such as a 404, is an answer"),
  calls: z.int().describe('Of its last 100 calls, those that bx did not itself refuse'),
  failures: z.int().describe('Of those'),
  medianMs: z.int().optional().describe('Of the reads that succeeded'),
  lastSuccessAt: z.iso.datetime().optional(),
  errors: z
    .array(
      z.object({
        seq: z.int().describe("The audit record, which has the system's words"),
        at: z.iso.datetime(),
        subject: z.string(),
        operation: z.string(),
        code: z.string(),
        status: z.int().optional(),
      }),
    )
    .describe('The last 10, newest first'),
});
export type ConnectorHealth = z.infer<typeof connectorHealthSchema>;

export const connectorSwitchSchema = z
  .strictObject({
    reason: z
      .string()
      .regex(/^[^\p{Cc}\p{Cs}]{0,500}$/u, 'must be at most 500 printable characters')
      .optional(),
  })
  .default({});
export type ConnectorSwitch = z.infer<typeof connectorSwitchSchema>;

const identityKeySchema = z.object({
  kty: z.literal('EC'),
  crv: z.literal('P-256'),
  x: z.string(),
  y: z.string(),
  kid: z.string(),
  alg: z.literal('ES256'),
  use: z.literal('sig'),
});
export type IdentityKey = z.infer<typeof identityKeySchema>;

export const jwksSchema = z.object({ keys: z.array(identityKeySchema) });
export type Jwks = z.infer<typeof jwksSchema>;
