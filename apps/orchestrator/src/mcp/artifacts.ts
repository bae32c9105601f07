import { isUtf8 } from 'node:buffer';
import { type Artifact, BxError } from '@bx/contract';
import {
  type ContentBlock,
  type McpServer,
  ResourceNotFoundError,
  ResourceTemplate,
} from '@modelcontextprotocol/server';
import { idSchema } from './arguments.schema.js';
import { guarded } from './guarded.js';
import type { Workspace } from './workspace.js';

const MAX_SHOWN_IMAGES = 4;
const MAX_SHOWN_IMAGE_BYTES = 500_000;
/** In base64 it must fit the 10 MB that clients allow a message on standard input. */
const MAX_READ_BYTES = 7_000_000;
const MAX_TEXT_BYTES = 1_000_000;

export function uriOf(id: string): string {
  return `bx://artifacts/${id}`;
}

export function addArtifacts(server: McpServer, workspace: Workspace): void {
  const { services, caller } = workspace;

  const read = guarded(workspace, async (uri: string, id: string) => {
    const artifact = await services.files.artifact(caller, id).catch((error: unknown) => {
      if (!(error instanceof BxError && error.code === 'not_found')) throw error;
    });
    if (!artifact) return undefined;

    const { bytes, mediaType: mimeType } = artifact;
    if (bytes.length > MAX_READ_BYTES) {
      const message = `This file is over ${MAX_READ_BYTES} bytes. Download /v1/artifacts/${id}.`;
      throw new BxError('too_large', message);
    }
    const isText =
      /^text\/|json$/.test(mimeType) && bytes.length <= MAX_TEXT_BYTES && isUtf8(bytes);
    return {
      uri,
      mimeType,
      ...(isText ? { text: bytes.toString() } : { blob: bytes.toString('base64') }),
    };
  });

  server.registerResource(
    'artifact',
    new ResourceTemplate(uriOf('{id}'), { list: undefined }),
    { title: 'Saved file', description: 'A file that code wrote or saved, or a chart' },
    async ({ href }, variables) => {
      const id = idSchema.safeParse(variables.id).data;
      const content = id && (await read(href, id));
      if (!content) throw new ResourceNotFoundError(href);
      return { contents: [content] };
    },
  );
}

/** A link to each file, and the first few charts themselves. */
export async function contentOfArtifacts(
  { services, caller }: Workspace,
  artifacts: Artifact[],
): Promise<ContentBlock[]> {
  const links = artifacts.map(({ id, name, mediaType, size, summary }): ContentBlock => {
    return {
      type: 'resource_link',
      uri: uriOf(id),
      name,
      mimeType: mediaType,
      size,
      description: summary,
    };
  });
  const images = artifacts
    .filter(
      ({ mediaType, size = Infinity }) =>
        mediaType === 'image/png' && size <= MAX_SHOWN_IMAGE_BYTES,
    )
    .slice(0, MAX_SHOWN_IMAGES)
    .map(async ({ id, mediaType }): Promise<ContentBlock> => {
      const { bytes } = await services.files.artifact(caller, id);
      return { type: 'image', mimeType: mediaType, data: bytes.toString('base64') };
    });
  return [...links, ...(await Promise.all(images))];
}
