import { createHash } from 'node:crypto';
import { jwtVerify } from 'jose';
import { z } from 'zod';
import { Problem } from './problem.js';

export interface Caller {
  tenant: string;
  subject: string;
}

export interface Credentials {
  tokens?: Record<string, string>;
  jwtSecret?: string;
}

const claimsSchema = z.object({ tenant: z.string().min(1), sub: z.string().min(1) });

export class Authenticator {
  // Keyed by digest, so that the time a look-up takes says nothing about a token.
  private readonly tenantsByDigest: Map<string, string>;
  private readonly jwtSecret?: string;

  constructor({ tokens = {}, jwtSecret }: Credentials) {
    this.tenantsByDigest = new Map(
      Object.entries(tokens).map(([token, tenant]) => [digest(token), tenant]),
    );
    this.jwtSecret = jwtSecret;
  }

  async identify(authorization = ''): Promise<Caller> {
    const token = /^Bearer +(\S+)$/i.exec(authorization)?.[1];
    if (!token) throw unauthenticated('Send the header "Authorization: Bearer TOKEN".');

    const tenant = this.tenantsByDigest.get(digest(token));
    if (tenant !== undefined) return { tenant, subject: 'api-token' };

    if (this.jwtSecret && token.split('.').length === 3) return verifyJwt(token, this.jwtSecret);
    throw unauthenticated('The bearer token is not known.');
  }
}

async function verifyJwt(token: string, secret: string): Promise<Caller> {
  const { payload } = await jwtVerify(token, Buffer.from(secret), {
    algorithms: ['HS256'],
    issuer: 'bx',
    audience: 'demo-erp',
    requiredClaims: ['exp'],
  }).catch((error: Error) => {
    throw unauthenticated(`The JWT was refused: ${error.message}.`);
  });

  const claims = claimsSchema.safeParse(payload);
  if (!claims.success) throw unauthenticated('The JWT needs the claims "tenant" and "sub".');
  return { tenant: claims.data.tenant, subject: claims.data.sub };
}

function digest(token: string): string {
  return createHash('sha256').update(token).digest('hex');
}

function unauthenticated(detail: string): Problem {
  return new Problem(401, 'unauthenticated', detail);
}
