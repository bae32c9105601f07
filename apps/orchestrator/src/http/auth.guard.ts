import { BxError, CSRF_HEADER } from '@bx/contract';
import {
  Authenticator,
  Backlog,
  checkCsrfToken,
  type Identity,
  isRefusal,
  Quotas,
  SignInService,
} from '@bx/governance';
import { type CanActivate, type ExecutionContext, Injectable } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { isForMcp } from '../mcp/protected-resource.js';
import { SIGN_IN_COOKIE } from './cookies.js';
import { endpointOf } from './endpoint.js';
import { FloodGate } from './flood-gate.js';

export type AuthenticatedRequest = FastifyRequest & {
  identity?: Identity;
  /** Whether the credential has since stopped working or lost a role. An outage is neither. */
  hasLostAccess?: () => Promise<boolean>;
};

/** Every route needs a key, a token or a cookie, unless its endpoint says that it is public. */
@Injectable()
export class AuthGuard implements CanActivate {
  private readonly gate: FloodGate;

  constructor(
    private readonly authenticator: Authenticator,
    private readonly signIns: SignInService,
    private readonly quotas: Quotas,
    backlog: Backlog,
  ) {
    this.gate = new FloodGate(backlog);
  }

  async canActivate(context: ExecutionContext): Promise<boolean> {
    const endpoint = endpointOf(context.getHandler());
    if (endpoint?.isPublic) return true;
    const request = context.switchToHttp().getRequest<AuthenticatedRequest>();
    const gated = endpoint?.addsWork && request.headers.authorization;
    if (gated) await this.gate.refuseIfFull(gated);
    const identity = await this.identify(request);
    if (gated) this.gate.remember(gated, identity.caller.tenant);
    request.identity = identity;
    await this.quotas.admitRequest(identity.caller.tenant);
    request.hasLostAccess = () =>
      this.identify(request).then(
        ({ caller }) => identity.caller.roles.some((role) => !caller.roles.includes(role)),
        isRefusal,
      );
    return true;
  }

  async identify(request: FastifyRequest): Promise<Identity> {
    const { headers, method, ip } = request;
    const secret = /^Bearer +(.+)$/i.exec(headers.authorization ?? '')?.[1];
    if (secret) return this.authenticator.bearer(secret, ip, { isForMcp: isForMcp(request) });

    const cookie = SIGN_IN_COOKIE.read(request);
    if (!cookie) {
      throw new BxError('unauthorized', 'Send an API key as "Authorization: Bearer KEY".');
    }
    const identity = await this.signIns.resume(cookie);
    if (method !== 'GET' && method !== 'HEAD') checkCsrfToken(identity, headers[CSRF_HEADER]);
    return identity;
  }
}
