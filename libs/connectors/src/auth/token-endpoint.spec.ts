import { generateKeyPairSync } from 'node:crypto';
import { expect, it } from '@jest/globals';
import { connect, thingsAt } from '../../../../test/support/connector.js';
import { serve } from '../../../../test/support/http-server.js';
import { CLIENT_ID, provesClient } from '../../../../test/support/vendor-providers.js';

it('proves the client with a signed assertion, and never with the key itself', async () => {
  const { publicKey, privateKey: pem } = generateKeyPairSync('ec', {
    namedCurve: 'P-256',
    publicKeyEncoding: { type: 'spki', format: 'pem' },
    privateKeyEncoding: { type: 'sec1', format: 'pem' },
  });
  const tokens = await serve(async (request, response) => {
    const client = { method: 'private_key_jwt', publicKey, keyId: 'k1' };
    if (await provesClient(request, client)) return { access_token: 'granted' };
    response.statusCode = 401;
    return { error: 'invalid_client' };
  });
  const erp = await serve(() => ({}));
  const callWith = async (id: string) => {
    const client = { tokenUrl: `${tokens.url}/token`, clientId: CLIENT_ID, clientKey: { pem, id } };
    const auth = { type: 'clientCredentials', ...client };
    return (await connect({ ...thingsAt(erp.url), auth })).call('get_thing');
  };

  await callWith('k1');
  await expect(callWith('k2')).rejects.toThrow('invalid_client');
  expect(erp.requests.map(({ headers }) => headers.authorization)).toEqual(['Bearer granted']);
  expect(tokens.requests[0]!.body).not.toContain('PRIVATE');
});
