import type { Config } from '@bx/config';
import type { FastifyRequest } from 'fastify';
import { z } from 'zod';
import { originOf } from '../http/cookies.js';

export const METADATA_PATH = '/.well-known/oauth-protected-resource';

export const tenantQuerySchema = z.object({ tenant: z.string().max(100).optional() });

/** RFC 9728. */
export const resourceMetadataSchema = z.object({
  resource: z.string(),
  resource_name: z.string(),
  authorization_servers: z.array(z.string()),
  scopes_supported: z.array(z.string()),
  bearer_methods_supported: z.array(z.string()),
});
export type ResourceMetadata = z.infer<typeof resourceMetadataSchema>;

export function isForMcp({ routeOptions }: FastifyRequest): boolean {
  return routeOptions.url === '/mcp';
}

/** Of the tenant that the request names, or else the only one that fits its host, or the only one. */
export function metadataFor(
  { tenants }: Config,
  request: FastifyRequest,
): ResourceMetadata | undefined {
  const wanted = tenantIn(request);
  const all = [...tenants]
    .filter(([name]) => wanted === undefined || name === wanted)
    .flatMap(([, { signIn }]) => signIn?.oidc ?? [])
    .filter(({ audience, mcpUrl }) => audience ?? mcpUrl);
  const atHost = all.filter(({ mcpUrl }) => mcpUrl && new URL(mcpUrl).host === request.host);
  const [oidc, another] = atHost.length > 0 ? atHost : all;
  if (!oidc || another) return undefined;
  return {
    resource: oidc.mcpUrl ?? `${originOf(request)}/mcp`,
    resource_name: 'bx',
    authorization_servers: [oidc.issuer],
    scopes_supported: oidc.mcpScopes ?? [...new Set(['openid', ...oidc.scopes])],
    bearer_methods_supported: ['header'],
  };
}

/** The `WWW-Authenticate` from which a client learns where to sign in. */
export function challengeFor(config: Config, request: FastifyRequest): string {
  const metadata = metadataFor(config, request);
  const url = metadata && URL.parse(`${METADATA_PATH}/mcp`, metadata.resource);
  if (!url) return 'Bearer';
  const tenant = tenantIn(request);
  if (tenant) url.searchParams.set('tenant', tenant);
  const parameters = {
    error: request.headers.authorization && 'invalid_token',
    resource_metadata: url.href,
    scope: metadata.scopes_supported.join(' '),
  };
  const given = Object.entries(parameters).filter(([, value]) => value);
  return `Bearer ${given.map(([name, value]) => `${name}=${JSON.stringify(value)}`).join(', ')}`;
}

function tenantIn({ query }: FastifyRequest): string | undefined {
  return tenantQuerySchema.safeParse({ ...(query as object) }).data?.tenant;
}
