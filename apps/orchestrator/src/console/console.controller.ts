import { join } from 'node:path';
import { PACKAGE_ROOT } from '@bx/config';
import { Controller, Headers, Param, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { Endpoint } from '../http/endpoint.js';
import { ConsoleFiles } from './console-files.js';

const HEADERS = {
  'x-content-type-options': 'nosniff',
  'x-frame-options': 'DENY',
  // Addresses hold business ids. With `no-referrer`, a browser would also hide a POST's origin.
  'referrer-policy': 'same-origin',
  'cross-origin-opener-policy': 'same-origin',
  'cross-origin-resource-policy': 'same-origin',
  'permissions-policy': 'camera=(), microphone=(), geolocation=()',
};

/** Nothing comes from another origin, and no script is inline. Styles need the page's nonce. */
function contentSecurityPolicy(nonce: string): string {
  return [
    "default-src 'none'",
    "script-src 'self'",
    `style-src 'self' 'nonce-${nonce}'`,
    "img-src 'self'",
    "font-src 'self'",
    "connect-src 'self'",
    "form-action 'self'",
    "base-uri 'none'",
    "frame-ancestors 'none'",
  ].join('; ');
}

@Controller()
export class ConsoleController {
  private readonly files = new ConsoleFiles(join(PACKAGE_ROOT, 'dist/console'));

  @Endpoint({
    route: 'GET /console',
    summary: 'The web console',
    isPublic: true,
    isUnlisted: true,
    returns: 'text/html',
  })
  async getConsole(@Res() reply: FastifyReply): Promise<void> {
    const { html, nonce } = await this.files.page();
    await reply
      .headers(HEADERS)
      .header('content-security-policy', contentSecurityPolicy(nonce))
      .header('cache-control', 'no-store')
      .type('text/html; charset=utf-8')
      .send(html);
  }

  @Endpoint({
    route: 'GET /console/*',
    summary: 'A page of the console, or one of its scripts, styles and fonts',
    isPublic: true,
    isUnlisted: true,
    returns: '*/*',
  })
  async getConsolePath(
    @Res() reply: FastifyReply,
    @Param('*') path = '',
    @Headers('accept-encoding') encodings = '',
  ): Promise<void> {
    if (!path.startsWith('assets/')) return this.getConsole(reply);

    const { mediaType, bytes, gzipped } = await this.files.asset(path.slice('assets/'.length));
    const isZipped = /\bgzip\b(?!;\s*q=0(?:\.0*)?\s*(?:,|$))/.test(encodings);
    await reply
      .headers({ ...HEADERS, ...(isZipped && { 'content-encoding': 'gzip' }) })
      // An asset's name holds a hash of its content.
      .header('cache-control', 'public, max-age=31536000, immutable')
      .header('vary', 'accept-encoding')
      .type(mediaType)
      .send(isZipped ? gzipped : bytes);
  }
}
