import { isJsonObject, type Json, parseJson } from '@bx/contract';
import type { FileValue, Reply } from '@bx/plugin';
import type { CallToolResult, ContentBlock } from '@modelcontextprotocol/client';
import {
  fieldsAround,
  findNullRows,
  findRowsPath,
  isEnvelope,
  isPagingField,
  valueAt,
} from '../paging/envelope.js';
import { failureWithin } from '../write-replies.js';
import { fromSdk } from './exact-result.js';
import type { ResultShape } from './result-shape.js';

type Part = string | FileValue;
export type ToolReply = Exclude<Reply, { kind: 'list' }>;

/** A name or a code, as against a sentence about the result. */
const LONE_ITEM = /^(?!No |None$|Nothing|Not )([^\s:]+|\p{Lu}\S*( \p{Lu}\S*){1,3})(?<![.!:])$/u;

/** Prefers data to prose, since only data has fields that code can use and a mask can find. */
export function toReply(
  { structuredContent, content = [], isError }: CallToolResult,
  shape: Pick<ResultShape, 'isWrapped' | 'blocksAreItems' | 'returns'>,
): ToolReply {
  if (structuredContent) return fromStructured(fromSdk(structuredContent), shape);

  const parts = content.map(toPart);
  const file = parts.find((part) => typeof part !== 'string');
  if (file) return { kind: 'file', value: file, ...(parts.length > 1 && { parts }) };

  const texts = parts.filter((part) => typeof part === 'string');
  const data = texts.map(asData);
  const isList = !isError && (shape.blocksAreItems || shape.returns.list);
  if (data.every((one) => one !== undefined)) {
    if (isList) return { kind: 'value', value: asList(data) };
    return { kind: 'value', value: data.length > 1 ? data : (data[0] ?? null) };
  }
  const areItems =
    isList && (shape.returns.list || texts.length > 1 || LONE_ITEM.test(texts.join()));
  return { kind: 'text', value: texts.join('\n'), ...(areItems && { parts: texts }) };
}

function fromStructured(
  sent: Json,
  { isWrapped, returns }: Pick<ResultShape, 'isWrapped' | 'returns'>,
): ToolReply {
  const inner = isWrapped ? valueAt(sent, ['result']) : undefined;
  const value = inner === undefined ? sent : inner;
  if (typeof value !== 'string')
    return { kind: 'value', value: value ?? (returns.list ? [] : null) };
  const data = returns.type === 'Decimal' ? value : asData(value);
  return data === undefined ? { kind: 'text', value } : { kind: 'value', value: data };
}

/** Each block is an item, unless it is a whole list or page, or only says how to go on. */
function asList(blocks: Json[]): Json {
  const [only, last] = [blocks.length === 1 ? blocks[0] : undefined, blocks.at(-1)];
  if (only && (Array.isArray(only) || isPage(only))) return only;
  if (!isJsonObject(last) || !isTrailer(Object.keys(last))) return blocks;
  return { ...last, items: blocks.slice(0, -1).flat() };
}

function isTrailer(keys: string[]): boolean {
  return keys.every(isPagingField) && keys.some((key) => /cursor|more/i.test(key));
}

/** As against one record, which may have an array of its own. */
function isPage(block: Json): boolean {
  if (!isJsonObject(block) || 'id' in block) return false;
  // An error must not pass for a row.
  if (failureWithin(block, undefined, [])) return true;
  const path = findRowsPath(block);
  const others = Object.keys(fieldsAround(block, path ?? ['']));
  if (!path) return !!findNullRows(block) && others.some((key) => /cursor/i.test(key));
  const isBare = others.every((key) => /^(total|count|query|success|ok)$/.test(key));
  const saysPage = others.some(
    (key) => isTrailer([key]) || /^(total.*count|count|offset|page)$/i.test(key),
  );
  return (
    isBare || saysPage || isEnvelope('', others, '') || /^(results|records|rows)$/.test(path.join())
  );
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
