import { KeyService } from '@bx/access';
import { BxError } from '@bx/errors';
import type { Caller } from '@bx/policy';
import { type CanActivate, type ExecutionContext, Injectable } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { endpointOf } from './endpoint.js';

export type AuthenticatedRequest = FastifyRequest & { caller?: Caller };

/** Every route needs a key, unless its endpoint says that it is public. */
@Injectable()
export class AuthGuard implements CanActivate {
  constructor(private readonly keys: KeyService) {}

  async canActivate(context: ExecutionContext): Promise<boolean> {
    if (endpointOf(context.getHandler())?.isPublic) return true;
    const request = context.switchToHttp().getRequest<AuthenticatedRequest>();
    const secret = /^Bearer +(.+)$/i.exec(request.headers.authorization ?? '')?.[1];
    if (!secret)
      throw new BxError('unauthorized', 'Send an API key as "Authorization: Bearer KEY".');
    request.caller = await this.keys.authenticate(secret);
    return true;
  }
}
