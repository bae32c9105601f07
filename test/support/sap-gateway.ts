import { randomUUID } from 'node:crypto';
import { type Received, serve } from './http-server.js';

const PASSED_ON = /^(accept|content-type|if-match|odata-|(max)?dataserviceversion)/;

/**
 * Stands in for SAP's gateway in front of a service. Nobody gets in without Basic credentials, and
 * no change without a token that was fetched in the session that its cookie names.
 */
export async function sapGateway(behind: string) {
  const tokens = new Map<string, string>();
  const passed: Received[] = [];
  const auth = { type: 'basic', username: 'BX_USER', password: 'a-password-for-the-test' };
  const expected = `Basic ${btoa(`${auth.username}:${auth.password}`)}`;

  const { url, requests } = await serve(async (request, response) => {
    const { method, url: address, headers, body } = request;
    const refuse = (status: number, text: string, more = {}) =>
      void response.writeHead(status, { 'content-type': 'text/plain', ...more }).end(text);
    if (headers.authorization !== expected) return refuse(401, 'Logon failed');

    let session = /SAP_SESSIONID=([\w-]+)/.exec(headers.cookie ?? '')?.[1] ?? '';
    const token = String(headers['x-csrf-token']);
    if (method === 'GET' && token.toLowerCase() === 'fetch') {
      if (!tokens.has(session)) tokens.set((session = randomUUID()), randomUUID());
      response.setHeader('x-csrf-token', tokens.get(session)!);
      response.setHeader('set-cookie', [
        'sap-usercontext=sap-client=100; path=/',
        `SAP_SESSIONID=${session}; path=/`,
      ]);
    } else if (method !== 'GET' && tokens.get(session) !== token) {
      return refuse(403, 'CSRF token validation failed', { 'x-csrf-token': 'Required' });
    }

    passed.push(request);
    const forwarded = Object.entries(headers).filter(([name]) => PASSED_ON.test(name));
    const answer = await fetch(behind + address.pathname + address.search, {
      method,
      body: body || undefined,
      // CAP fails on the `*` that fetch would send.
      headers: { 'accept-language': 'en', ...(Object.fromEntries(forwarded) as object) },
    });
    response.statusCode = answer.status;
    for (const name of ['content-type', 'etag']) {
      if (answer.headers.has(name)) response.setHeader(name, answer.headers.get(name)!);
    }
    return answer.text();
  });
  return { url, auth, requests, passed, endSessions: () => tokens.clear() };
}
