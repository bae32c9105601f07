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
