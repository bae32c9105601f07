import type { Reply } from '@bx/plugin';
import type { HttpResponse } from '../http/upstream.js';

/** A response that is not a list. `url` names a download that does not name itself. */
export function toReply({ body, isJson, bytes, headers }: HttpResponse, url: URL): Reply {
  const etag = headers.etag?.toString();
  if (bytes) {
    const name = fileName(String(headers['content-disposition'] ?? ''), url);
    const mediaType = String(headers['content-type'] ?? 'application/octet-stream');
    return {
      kind: 'file',
      value: { $file: { name, mediaType, base64: bytes.toString('base64') } },
      etag,
    };
  }
  return !isJson && typeof body === 'string'
    ? { kind: 'text', value: body, etag }
    : { kind: 'value', value: body, etag };
}

function fileName(disposition: string, url: URL): string {
  const encoded = /filename\*\s*=\s*utf-8'[^']*'([^;\s]+)/i.exec(disposition)?.[1];
  const [, quoted, bare] = /filename\s*=\s*(?:"([^"]*)"|([^;]+))/i.exec(disposition) ?? [];
  const name = encoded ? decoded(encoded) : (quoted ?? bare ?? decoded(url.pathname));
  const last = name.split(/[/\\]/).at(-1) ?? '';
  return last.replace(/\p{Cc}|^\.+/gu, '').trim() || 'download';
}

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}
