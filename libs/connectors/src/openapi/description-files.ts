import { fileURLToPath } from 'node:url';
import { readTextFile, type TlsConfig } from '@bx/config';
import { type Agent, fetch } from 'undici';
import type { Proof } from '../auth/credentials.js';
import { agentFor } from '../auth/tls.js';
import { readBody } from '../http/read-body.js';
import { isWebPage } from '../write-replies.js';

const MAX_BYTES = 64 * 1024 * 1024;
const MAX_REDIRECTS = 5;
const TIMEOUT_MS = 10_000;

export interface Access {
  tls?: TlsConfig;
  /** The system's address. Its credentials go to that origin alone. */
  baseUrl?: string;
  prove?: () => Promise<Proof>;
}

/** Reads a description's files, from disk or from a server that may want the connector to sign in. */
export class DescriptionFiles {
  private readonly dispatcher: Agent;

  constructor(private readonly access: Access) {
    this.dispatcher = agentFor(access.tls, { alsoPublicCas: true });
  }

  async read(url: URL): Promise<string> {
    if (url.protocol === 'file:') return readTextFile(fileURLToPath(url), MAX_BYTES);
    const { prove } = this.access;
    if (!prove || !this.isSystem(url)) return this.download(url);
    try {
      return await this.download(url, await prove());
    } catch (error) {
      // A public description is still to be had where credentials are, say, each person's own.
      return this.download(url).catch(() => Promise.reject(error as Error));
    }
  }

  close(): Promise<void> {
    return this.dispatcher.destroy();
  }

  private isSystem({ origin }: URL): boolean {
    return origin === URL.parse(this.access.baseUrl ?? '')?.origin;
  }

  private async download(url: URL, proof?: Proof, redirects = 0): Promise<string> {
    const own = this.isSystem(url) ? proof : undefined;
    const response = await fetch(own?.addTo(url) ?? url, {
      headers: { ...own?.headers, accept: '*/*' },
      redirect: 'manual',
      dispatcher: this.dispatcher,
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    const { ok, status, headers, body } = response;
    if (!ok) {
      await body?.cancel();
      const location = status < 400 && redirects < MAX_REDIRECTS && headers.get('location');
      if (location) return this.download(new URL(location, url), proof, redirects + 1);
      throw new Error(`the server answered HTTP ${status}${this.adviceOn(url, status)}`);
    }

    const bytes = body && (await readBody(body, MAX_BYTES, () => new Error('it is over 64 MB')));
    const text = new TextDecoder().decode(bytes ?? undefined);
    if (isWebPage(text)) throw new Error('the server answered with a web page, perhaps to sign in');
    return proof?.secrets.hideInText(text) ?? text;
  }

  private adviceOn(url: URL, status: number): string {
    if (status !== 401 && status !== 403) return '';
    return this.isSystem(url)
      ? ". Check the connector's `auth`"
      : '. Credentials go only to the origin of `baseUrl`, so save the description as a file';
  }
}
