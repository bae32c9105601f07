import { randomBytes } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import { BxError } from '@bx/contract';
import { notFound } from '@bx/governance';

/** As in apps/console/vite.config.ts. */
const NONCE_PLACEHOLDER = 'BX_NONCE';

const MEDIA_TYPES = new Map([
  ['js', 'text/javascript; charset=utf-8'],
  ['css', 'text/css; charset=utf-8'],
  ['svg', 'image/svg+xml'],
  ['woff2', 'font/woff2'],
]);

interface Asset {
  mediaType: string;
  bytes: Buffer;
  gzipped: Buffer;
}

/** The built console: one page, and a flat folder of assets that never change. */
export class ConsoleFiles {
  private readonly assets = new Map<string, Asset>();

  constructor(private readonly folder: string) {}

  async page(): Promise<{ html: string; nonce: string }> {
    const template = await readFile(join(this.folder, 'index.html'), 'utf8').catch(
      (cause: unknown) => {
        const message = 'The console has not been built. Run bin/dev build.';
        throw new BxError('console_unavailable', message, { cause });
      },
    );
    const nonce = randomBytes(16).toString('base64');
    return { html: template.replaceAll(NONCE_PLACEHOLDER, nonce), nonce };
  }

  async asset(name: string): Promise<Asset> {
    const known = this.assets.get(name);
    if (known) return known;

    const mediaType = MEDIA_TYPES.get(/^\w[\w.-]*\.(\w+)$/.exec(name)?.[1] ?? '');
    const bytes =
      mediaType && (await readFile(join(this.folder, 'assets', name)).catch(() => null));
    if (!mediaType || !bytes) throw notFound('file');

    const asset = { mediaType, bytes, gzipped: await promisify(gzip)(bytes) };
    this.assets.set(name, asset);
    return asset;
  }
}
