import { isJsonObject, type Json, parseJson } from '@bx/contract';
import type { FileValue, Reply } from '@bx/plugin';
import type { CallToolResult, ContentBlock } from '@modelcontextprotocol/client';
import { fromSdk } from './exact-result.js';

type Part = string | FileValue;

/** Prefers data to prose, since only data has fields that code can use and a mask can find. */
export function toReply({
  structuredContent,
  content = [],
}: CallToolResult): Exclude<Reply, { kind: 'list' }> {
  if (structuredContent) {
    const value = fromSdk(structuredContent);
    return typeof value === 'string' ? { kind: 'text', value } : { kind: 'value', value };
  }

  const parts = content.map(toPart);
  const file = parts.find((part) => typeof part !== 'string');
  if (file) return { kind: 'file', value: file, ...(parts.length > 1 && { parts }) };

  const texts = parts.filter((part) => typeof part === 'string');
  const data = texts.map(asData);
  if (!data.every((one) => one !== undefined)) return { kind: 'text', value: texts.join('\n') };
  return { kind: 'value', value: data.length > 1 ? data : (data[0] ?? null) };
}

function toPart(block: ContentBlock, index: number): Part {
  const file = (name: string, base64: string, mediaType = 'application/octet-stream'): Part => ({
    $file: { name, mediaType, base64 },
  });
  switch (block.type) {
    case 'text':
      return block.text;
    case 'resource_link':
      return `${block.name}: ${block.uri}`;
    case 'resource': {
      const { resource } = block;
      const name = /[\w.-]+$/.exec(resource.uri.slice(-100))?.[0] ?? `resource-${index + 1}`;
      return 'text' in resource ? resource.text : file(name, resource.blob, resource.mimeType);
    }
    default: {
      const extension = /\/(\w+)/.exec(block.mimeType)?.[1] ?? 'bin';
      return file(`${block.type}-${index + 1}.${extension}`, block.data, block.mimeType);
    }
  }
}

/** Many tools write their records as JSON in a text block. */
function asData(text: string): Json | undefined {
  try {
    const value = parseJson(text);
    return Array.isArray(value) || isJsonObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}
