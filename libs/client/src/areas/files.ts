import type * as api from '@bx/contract';
import { path } from '../path.js';
import type { Transport } from '../transport.js';

export const files = {
  uploadFile(sessionId: string, name: string, bytes: Uint8Array | Blob): Promise<api.SessionFile> {
    return this.request('PUT', path`/v1/sessions/${sessionId}/files/${name}`, { bytes });
  },

  files(sessionId: string): Promise<api.SessionFile[]> {
    return this.all(path`/v1/sessions/${sessionId}/files`);
  },

  /** For Node. A browser has no Buffer, and uses `openArtifact` or `artifactUrl`. */
  async artifact(id: string): Promise<Buffer> {
    const response = await this.send('GET', path`/v1/artifacts/${id}`);
    return Buffer.from(await response.arrayBuffer());
  },

  openArtifact(id: string): Promise<Response> {
    return this.send('GET', path`/v1/artifacts/${id}`);
  },

  artifactUrl(id: string): string {
    return this.urlOf(path`/v1/artifacts/${id}`).href;
  },
} satisfies ThisType<Transport>;
