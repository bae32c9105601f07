import { path } from '../path.js';
import type { Transport } from '../transport.js';

export const files = {
  /** For Node. A browser has no Buffer, and uses `artifactUrl`. */
  async artifact(id: string): Promise<Buffer> {
    const response = await this.send('GET', path`/v1/artifacts/${id}`);
    return Buffer.from(await response.arrayBuffer());
  },

  artifactUrl(id: string): string {
    return this.urlOf(path`/v1/artifacts/${id}`).href;
  },
} satisfies ThisType<Transport>;
