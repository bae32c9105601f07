import { createHash } from 'node:crypto';
import { isJsonObject, type Json, type JsonObject, scalarText } from '@bx/contract';
import { invalidArguments } from './bind-arguments.js';
import { formPairs } from './form-pairs.js';
import type { Body, Route } from './route.js';

const BYTES = 'application/octet-stream';
const MEDIA_TYPE = /^[\w.+-]+\/[\w.+-]+(;[ -~]*)?$/;

export interface Encoded {
  mediaType: string;
  content: string | Buffer;
}

interface Upload extends Encoded {
  name: string;
}

export function encodeBody(route: Route, body: Body, value: Json): Encoded {
  const [declared = ''] = body.mediaTypes;
  if (body.kind === 'json') {
    const mediaType = declared.includes('*') ? 'application/json' : declared;
    return { mediaType, content: JSON.stringify(value) };
  }
  if (body.kind === 'raw') return encodeRaw(route, body, value);
  if (!isJsonObject(value)) throw invalidArguments(route, 'body must hold the fields of a form.');
  if (body.kind === 'multipart') return encodeMultipart(route, value);

  // Servers that take nested forms read `a[b]=c`, whether or not their description says so.
  const pairs = Object.entries(value).flatMap(([name, item]) =>
    formPairs(name, item, body.encoding?.[name] ?? { style: 'deepObject' }),
  );
  return { mediaType: declared, content: new URLSearchParams(pairs).toString() };
}

/** A file goes under its own type if the operation takes that, and else under the declared one. */
function encodeRaw(route: Route, { mediaTypes }: Body, value: Json): Encoded {
  const upload =
    typeof value === 'string'
      ? { mediaType: 'text/plain', content: value }
      : fileIn(route, 'body', value);
  if (!upload) throw invalidArguments(route, 'body must be a file, or text.');
  const isTaken = mediaTypes.some((type) => upload.mediaType.startsWith(type.split('*')[0] ?? ''));
  const declared = mediaTypes.find((type) => !type.includes('*'));
  return {
    content: upload.content,
    mediaType: isTaken ? upload.mediaType : (declared ?? upload.mediaType),
  };
}

/** The boundary comes from the content, so that a resend under the same key has the same bytes. */
function encodeMultipart(route: Route, fields: JsonObject): Encoded {
  const parts = Object.entries(fields).flatMap(([name, value]) => {
    const isOneDocument =
      Array.isArray(value) && value.some((item) => isJsonObject(item) && !item.$file);
    const items = isOneDocument ? [value] : [value].flat();
    return items.filter((item) => item !== null).map((item) => encodePart(route, name, item));
  });
  const boundary = `bx-${createHash('sha256').update(Buffer.concat(parts)).digest('hex')}`;
  const framed = parts.flatMap((part) => [
    Buffer.from(`--${boundary}\r\n`),
    part,
    Buffer.from('\r\n'),
  ]);
  return {
    mediaType: `multipart/form-data; boundary=${boundary}`,
    content: Buffer.concat([...framed, Buffer.from(`--${boundary}--\r\n`)]),
  };
}

function encodePart(route: Route, name: string, value: Json): Buffer {
  const quoted = (text: string): string => `"${text.replace(/["\\\r\n]/g, encodeURIComponent)}"`;
  const file = fileIn(route, name, value);
  const isDocument = isJsonObject(value) || Array.isArray(value);
  const mediaType = file?.mediaType ?? (isDocument && 'application/json');
  const head = [
    `Content-Disposition: form-data; name=${quoted(name)}${file ? `; filename=${quoted(file.name)}` : ''}`,
    ...(mediaType ? [`Content-Type: ${mediaType}`] : []),
  ];
  return Buffer.concat([
    Buffer.from(`${head.join('\r\n')}\r\n\r\n`),
    Buffer.from(file?.content ?? scalarText(value)),
  ]);
}

function fileIn(route: Route, argument: string, value: Json): Upload | undefined {
  if (!isJsonObject(value) || !isJsonObject(value.$file)) return undefined;
  const { name, mediaType, base64 } = value.$file;
  const content = Buffer.from(typeof base64 === 'string' ? base64 : '', 'base64');
  if (content.toString('base64') !== base64) {
    throw invalidArguments(route, `${argument} is a file whose content is not base64.`);
  }
  const type = mediaType || BYTES;
  if (typeof type !== 'string' || !MEDIA_TYPE.test(type)) {
    throw invalidArguments(route, `${argument} is a file whose media type is not valid.`);
  }
  // Some servers would store the file under the folders in its name.
  const fileName = typeof name === 'string' ? name.split(/[/\\]/).at(-1) : '';
  return { name: fileName || 'file', mediaType: type, content };
}
