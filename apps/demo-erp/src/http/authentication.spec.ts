import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { type JWTPayload, SignJWT } from 'jose';
import { ErpClient } from '../../test/erp-client.js';

const SECRET = 'a secret that only this test knows';

function sign(changes: JWTPayload = {}, secret = SECRET, alg = 'HS256'): Promise<string> {
  const exp = Math.floor(Date.now() / 1000) + 60;
  const claims = { iss: 'bx', aud: 'demo-erp', tenant: 'globex', sub: 'ana', exp, ...changes };
  return new SignJWT(claims).setProtectedHeader({ alg }).sign(Buffer.from(secret));
}

describe('authentication', () => {
  let erp: ErpClient;
  beforeAll(async () => {
    erp = await ErpClient.start({ jwtSecret: SECRET });
  });
  afterAll(() => erp.close());

  it.each(['/healthz', '/openapi.json'])('serves %s to anyone', async (path) => {
    expect((await erp.send(path, { token: null })).status).toBe(200);
  });

  it.each(['/orders', '/ledger'])('refuses %s without a credential', async (path) => {
    const { status, headers } = await erp.send(path, { token: null });

    expect(status).toBe(401);
    expect(headers.get('content-type')).toContain('application/problem+json');
  });

  it.each(['guess', 'constructor'])('refuses the unknown token %s', async (token) => {
    const { body } = await erp.send('/orders', { token });
    expect(body).toMatchObject({ status: 401, detail: 'The bearer token is not known.' });
  });

  it('acts as the tenant and user that a JWT names', async () => {
    const token = await sign();
    await erp.send('/orders/1/notes', { method: 'POST', token, body: { text: 'Checked' } });

    const ledger = await erp.everyRow('/ledger', { token: 'globex' });
    expect(ledger).toMatchObject([{ tenant: 'globex', subject: 'ana' }]);
  });

  it.each([
    ['has expired', () => sign({ exp: 1 }), '"exp"'],
    ['never expires', () => sign({ exp: undefined }), '"exp"'],
    ['has another issuer', () => sign({ iss: 'other' }), '"iss"'],
    ['has another audience', () => sign({ aud: 'other' }), '"aud"'],
    ['names no tenant', () => sign({ tenant: undefined }), '"tenant"'],
    ['names no user', () => sign({ sub: undefined }), '"sub"'],
    ['has another signer', () => sign({}, 'another secret'), 'signature'],
    ['uses another algorithm', () => sign({}, SECRET, 'HS512'), '"alg"'],
  ])('refuses a JWT that %s', async (_title, token, cause) => {
    const { body } = await erp.send('/orders', { token: await token() });
    expect(body).toMatchObject({ status: 401, detail: expect.stringContaining(cause) });
  });

  it('refuses a tenant that has no data', async () => {
    const { body } = await erp.send('/orders', { token: 'initech' });
    expect(body).toMatchObject({ status: 403, code: 'unknown_tenant' });
  });
});
