import * as api from '@bx/contract';
import { BxError } from '@bx/contract';
import {
  Authenticator,
  type Identity,
  OidcService,
  presentIdentity,
  RefusedUses,
  type SignedIn,
  SignInService,
} from '@bx/governance';
import { LiveConfig, loggable, Logger } from '@bx/runtime';
import { Controller, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { z } from 'zod';
import { originOf, pendingCookie, SIGN_IN_COOKIE, trimPendingCookies } from '../http/cookies.js';
import { Endpoint } from '../http/endpoint.js';
import { Input, PublicInput, type PublicRequest, type Request } from '../http/input.decorator.js';
import { routeOf } from '../http/problem.filter.js';

const REDIRECT = 303;

@Controller()
export class SignInController {
  constructor(
    private readonly config: LiveConfig,
    private readonly log: Logger,
    private readonly authenticator: Authenticator,
    private readonly signIns: SignInService,
    private readonly oidc: OidcService,
    private readonly refusedUses: RefusedUses,
  ) {}

  @Endpoint({ route: 'GET /v1/me', summary: 'Who is calling?', returns: api.meSchema })
  getMe(@Input() { identity }: Request): api.Me {
    return this.present(identity);
  }

  @Endpoint({
    route: 'GET /v1/auth/methods',
    summary: 'List the identity providers',
    isPublic: true,
    returns: api.signInMethodsSchema,
  })
  getSignInMethods(): api.SignInMethods {
    return this.oidc.methods();
  }

  @Endpoint({
    route: 'POST /v1/auth/key',
    summary: 'Sign a browser in with an API key',
    isPublic: true,
    body: api.keySignInSchema,
    returns: api.meSchema,
  })
  async signInWithKey(
    @PublicInput() { body }: PublicRequest<api.KeySignIn>,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<api.Me> {
    const { headers, ip } = reply.request;
    // A form on another site cannot send this type, so it cannot sign a visitor in as someone else.
    if (!/^application\/json\s*(;|$)/i.test(headers['content-type'] ?? '')) {
      throw new BxError('csrf_failed', 'Send this as Content-Type: application/json.');
    }
    return this.present(await this.signIn(reply, await this.authenticator.typedKey(body.key, ip)));
  }

  @Endpoint({
    route: 'GET /v1/auth/oidc/start',
    summary: "Send a browser to its tenant's identity provider",
    isPublic: true,
    query: api.startSignInSchema,
    status: REDIRECT,
  })
  async startOidcSignIn(
    @PublicInput() { query }: PublicRequest<never, api.StartSignIn>,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    const { request } = reply;
    // Sent by another site, a browser holds its cookie back, and that sign-in could not be ended.
    // A redirect would not change that, but a page of ours that moves on by itself does.
    if (request.headers['sec-fetch-site'] === 'cross-site' && !query.again) {
      const again = new URLSearchParams({ ...query, again: 'true' }).toString();
      void reply.status(200).header('refresh', `0; url=?${again}`).type('text/html').send('');
      return;
    }
    return this.redirect(reply, async () => {
      const { url, state, sealed } = await this.oidc.start(
        query,
        originOf(request),
        SIGN_IN_COOKIE.read(request),
      );
      trimPendingCookies(reply);
      pendingCookie(state).set(reply, sealed);
      return url;
    });
  }

  @Endpoint({
    route: 'GET /v1/auth/oidc/callback',
    summary: 'Where the identity provider sends the browser back',
    isPublic: true,
    status: REDIRECT,
  })
  finishOidcSignIn(@Res() reply: FastifyReply): Promise<void> {
    return this.redirect(reply, async () => {
      const { request } = reply;
      const answer = new URLSearchParams(request.url.replace(/^[^?]*/, ''));
      const pending = pendingCookie(answer.get('state') ?? '');
      pending.clear(reply);
      const { identity, returnTo, cookie } = await this.oidc.finish(
        pending.read(request) ?? '',
        answer,
      );
      await this.signIn(reply, identity, cookie);
      return returnTo;
    });
  }

  @Endpoint({
    route: 'POST /v1/auth/links',
    summary: "Make a link that signs one browser in with the caller's key",
    returns: api.signInLinkSchema,
    status: 201,
  })
  createSignInLink(@Input() { identity }: Request): Promise<api.SignInLink> {
    return this.signIns.createLink(identity);
  }

  @Endpoint({
    route: 'GET /v1/auth/link',
    summary: 'Sign a browser in with a link, once',
    isPublic: true,
    query: z.object({ code: z.string() }),
    status: REDIRECT,
  })
  signInWithLink(
    @PublicInput() { query }: PublicRequest<never, { code: string }>,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    return this.redirect(reply, async () => {
      const { headers, method } = reply.request;
      if (method === 'HEAD') return '/console/';
      if (/^(cross|same)-site$/.test(headers['sec-fetch-site'] ?? '')) {
        const message =
          "Another site cannot sign you in. Paste the link into the browser's address bar.";
        throw new BxError('csrf_failed', message);
      }
      await this.signIn(reply, await this.signIns.redeemLink(query.code));
      return '/console/';
    });
  }

  @Endpoint({
    route: 'POST /v1/auth/sign-out',
    summary: "End this browser's sign-in",
    returns: api.signOutSchema,
  })
  async signOut(
    @Input() { identity, caller }: Request,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<api.SignOut> {
    await this.signIns.close(identity);
    SIGN_IN_COOKIE.clear(reply);
    return identity.method === 'oidc'
      ? { providerUrl: await this.oidc.signOutUrl(caller.tenant) }
      : {};
  }

  private async signIn(
    reply: FastifyReply,
    identity: Identity,
    earlier?: string,
  ): Promise<SignedIn> {
    const replaced = [earlier, SIGN_IN_COOKIE.read(reply.request)].flatMap((one) => one ?? []);
    const signedIn = await this.signIns.open(identity, reply.request.ip, replaced);
    SIGN_IN_COOKIE.set(reply, signedIn.cookie.secret);
    return signedIn;
  }

  /** A person who navigated here gets the console's words for a failure, and the log its cause. */
  private async redirect(reply: FastifyReply, step: () => Promise<string>): Promise<void> {
    const url = await step().catch(async (error: unknown) => {
      const named = error instanceof BxError && (error.details.reason ?? error.code);
      const reason = api.SIGN_IN_ERRORS.find((known) => known === named);
      if (!reason) throw error;
      await this.refusedUses.note(error, {
        address: reply.request.ip,
        route: routeOf(reply.request),
      });
      this.log.warn(loggable(error), 'A sign-in failed');
      return `/console/sign-in?error=${reason}`;
    });
    void reply.redirect(url, REDIRECT);
  }

  private present(identity: Identity): api.Me {
    return presentIdentity(identity, this.config.tenant(identity.caller.tenant));
  }
}
