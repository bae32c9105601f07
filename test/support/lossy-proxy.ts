import { serve } from './http-server.js';

/**
 * Passes requests on. It loses the first answer to each POST, after bx has acted on it, and cuts
 * each event stream in the middle of its second event.
 */
export async function lossyProxy(target: string) {
  const seenKeys = new Set<unknown>();

  return serve(async ({ method, url, headers, body }, response) => {
    const passed = ['authorization', 'content-type', 'idempotency-key', 'last-event-id'];
    const left = new AbortController();
    response.on('close', () => left.abort());
    try {
      const answer = await fetch(target + url.pathname + url.search, {
        method,
        body: body || undefined,
        headers: passed.flatMap((name) =>
          headers[name] ? [[name, String(headers[name])]] : [],
        ) as [string, string][],
        signal: left.signal,
      });
      const key = headers['idempotency-key'];
      if (method === 'POST' && !seenKeys.has(key)) {
        seenKeys.add(key);
        return void response.destroy();
      }
      const type = answer.headers.get('content-type') ?? 'text/plain';
      response.writeHead(answer.status, { 'content-type': type });
      if (!type.includes('event-stream')) return void response.end(await answer.text());

      let text = '';
      for await (const piece of answer.body!.pipeThrough(new TextDecoderStream())) {
        const upToFirst = /^[^]*?data: .*\n\n/.exec((text += piece))?.[0];
        if (upToFirst) return void response.end(`${upToFirst}id: 999999\ndata: {"ty`);
      }
      response.end();
    } catch {
      response.destroy();
    }
  });
}
