import { randomUUID } from 'node:crypto';
import * as api from '@bx/contract';
import { isRefusal } from '@bx/governance';
import { GrantFlow, GrantService } from '@bx/operations';
import { Controller, Header, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { z } from 'zod';
import { AuthGuard } from '../http/auth.guard.js';
import { GRANT_COOKIE } from '../http/cookies.js';
import { Endpoint } from '../http/endpoint.js';
import { Input, PublicInput, type PublicRequest, type Request } from '../http/input.decorator.js';

const REDIRECT = 303;
const CONNECTED =
  'Your account is connected. You can close this page.\n账户已连接，可以关闭此页面。\n';

@Controller()
export class GrantsController {
  constructor(
    private readonly grants: GrantService,
    private readonly flow: GrantFlow,
    private readonly guard: AuthGuard,
  ) {}

  @Endpoint({
    route: 'GET /v1/grants',
    summary: 'List the systems to which the caller has given their own grant',
    query: api.grantQuerySchema,
    returns: api.listOf(api.grantSchema),
  })
  listGrants(
    @Input() { caller, query }: Request<never, api.GrantQuery>,
  ): Promise<api.List<api.Grant>> {
    return this.grants.list(caller, query);
  }

  @Endpoint({ route: 'DELETE /v1/grants/:id', summary: 'Revoke a grant' })
  revokeGrant(@Input() { caller, id }: Request): Promise<void> {
    return this.grants.revoke(caller, id);
  }

  /** Under /console, so that the console's sign-in can come back to it. */
  @Endpoint({
    route: 'GET /console/connect/:id',
    summary: "Send the person whom a grant's link is for to its provider",
    isPublic: true,
    isUnlisted: true,
    query: z.object({ again: z.string().optional() }),
    status: REDIRECT,
  })
  @Header('cache-control', 'no-store')
  async openGrantLink(
    @PublicInput() { id, query }: PublicRequest<never, { again?: string }>,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    const { request } = reply;
    // Sent by another site, a browser holds its cookie back until a page of ours moves on by itself.
    if (request.headers['sec-fetch-site'] === 'cross-site' && !query.again) {
      return void reply
        .status(200)
        .header('refresh', '0; url=?again=true')
        .type('text/html')
        .send('');
    }
    const identity = await this.guard.identify(request).catch((error: unknown) => {
      if (!isRefusal(error) || request.headers.authorization) throw error;
    });
    if (!identity) return void reply.redirect(`/console/sign-in?next=/connect/${id}`, REDIRECT);

    const secret = GRANT_COOKIE.read(request) || randomUUID();
    const url = await this.flow.start(identity.caller, id, secret);
    if (!url) return sayConnected(reply);
    GRANT_COOKIE.set(reply, secret);
    void reply.redirect(url, REDIRECT);
  }

  @Endpoint({
    route: 'GET /v1/grants/callback/:connector',
    summary: "Where a system's provider sends the browser back",
    isPublic: true,
    isUnlisted: true,
    params: z.object({ connector: z.string() }),
    query: api.grantAnswerSchema,
    returns: 'text/plain',
  })
  async finishGrant(
    @PublicInput() { params, query }: PublicRequest<never, api.GrantAnswer, { connector: string }>,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    await this.flow.finish(params.connector, query, GRANT_COOKIE.read(reply.request));
    sayConnected(reply);
  }
}

function sayConnected(reply: FastifyReply): void {
  void reply.status(200).type('text/plain; charset=utf-8').send(CONNECTED);
}
