import { execFileSync } from 'node:child_process';
import { generateKeyPairSync } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { loadConfig } from '@bx/config';
import { beforeAll, describe, expect, it } from '@jest/globals';
import { scratchDir } from '../../../../../test/support/scratch.js';
import { configFile } from '../../../../../test/support/stack.js';
import { type Registration, startVendor } from '../../../../../test/support/vendor-providers.js';
import { accountIn } from './accounts.js';
import { newChallenge, Provider } from './provider.js';

const secret = 'a~secret with:odd+characters-0123456789';
const pemPair = (type: 'ec' | 'ed25519' | 'rsa', options = {}) =>
  generateKeyPairSync(type as 'rsa', {
    modulusLength: 2048,
    ...options,
    publicKeyEncoding: { type: 'spki', format: 'pem' },
    privateKeyEncoding: { type: 'pkcs8', format: 'pem' },
  });

let entra: Awaited<ReturnType<typeof startVendor>>;
let certified: { pem: string; certificate: string };

beforeAll(async () => {
  entra = await startVendor('entra', { ana: ['staff'] });
  const cwd = scratchDir();
  const command = 'req -x509 -newkey rsa:2048 -noenc -subj /CN=bx -keyout key -out certificate';
  execFileSync('openssl', command.split(' '), { cwd, stdio: 'pipe' });
  const read = (name: string) => readFileSync(join(cwd, name), 'utf8');
  certified = { pem: read('key'), certificate: read('certificate') };
});

function configOf(settings: object) {
  const acme = { roles: { analyst: {} }, signIn: { oidc: entra.oidc(settings) } };
  const file = configFile({ tenants: { acme } });
  return loadConfig(file, {}).tenants.get('acme')!.signIn!.oidc!;
}

function providerFor(client: Registration, settings = {}) {
  entra.state.client = client;
  entra.requests.length = 0;
  return new Provider(configOf(settings));
}

async function signIn(provider: Provider) {
  const challenge = newChallenge('http://127.0.0.1/v1/auth/oidc/callback');
  const url = (await provider.authorizationUrl(challenge)).replace('/authorize', '/resume');
  const { headers } = await fetch(`${url}&login=ana`, { redirect: 'manual' });
  return provider.redeem(challenge, new URL(headers.get('location')!).searchParams);
}

const tokenRequests = () => entra.requests.filter(({ url }) => url.pathname.endsWith('/token'));

describe('client authentication', () => {
  it.each(['client_secret_basic', 'client_secret_post', 'client_secret_jwt'])(
    'finds out that the client is registered for %s, and remembers it',
    async (method) => {
      const provider = providerFor({ method, secret });
      await signIn(provider);
      const before = tokenRequests().length;
      expect(await signIn(provider)).toMatchObject({ oid: 'object-ana' });
      expect(tokenRequests()).toHaveLength(before + 1);
    },
  );

  it('tries only what the provider offers', async () => {
    const { offered } = entra.state;
    entra.state.offered = ['client_secret_post'];
    await signIn(providerFor({ method: 'client_secret_post', secret }));
    entra.state.offered = offered;
    expect(tokenRequests()).toHaveLength(1);
  });

  it('keeps to the method in the config, and says what to check', async () => {
    const clientAuth = 'client_secret_post';
    const provider = providerFor({ method: 'client_secret_basic', secret }, { clientAuth });
    await expect(signIn(provider)).rejects.toThrow(/invalid_client.*clientAuth/);
    expect(tokenRequests()).toHaveLength(1);
  });

  it('sends no proof for a public client', async () => {
    expect(await signIn(providerFor({ method: 'none' }))).toMatchObject({ groups: ['staff'] });
  });

  it('signs with a certificate, as Entra wants it', async () => {
    const client = { method: 'private_key_jwt', certificate: certified.certificate };
    const provider = providerFor(client, { clientKey: certified });
    await signIn(provider);
    expect(await signIn(provider)).toMatchObject({ groups: ['staff'] });
  });

  it.each([
    ['rsa', {}],
    ['ec', { namedCurve: 'P-256' }],
    ['ec', { namedCurve: 'P-384' }],
    ['ed25519', {}],
  ] as const)('signs with a key of type %s %j and its id', async (type, options) => {
    const { publicKey, privateKey: pem } = pemPair(type, options);
    const client = { method: 'private_key_jwt', publicKey, keyId: 'k1' };
    const provider = providerFor(client, { clientKey: { pem, id: 'k1' } });
    expect(await signIn(provider)).toMatchObject({ groups: ['staff'] });
  });

  it.each<[string, () => object]>([
    ['pem must be the text of a private key', () => ({ clientKey: { pem: './key.pem' } })],
    [
      'must be RSA of 2048 bits',
      () => ({ clientKey: { pem: pemPair('rsa', { modulusLength: 1024 }).privateKey } }),
    ],
    ['algorithm must be one', () => ({ clientKey: { ...certified, algorithm: 'ES256' } })],
    [
      "this key's certificate",
      () => ({ clientKey: { ...certified, pem: pemPair('ed25519').privateKey } }),
    ],
    ['cannot be used together', () => ({ clientKey: certified, clientSecret: secret })],
    ['clientAuth needs clientKey', () => ({ clientAuth: 'private_key_jwt' })],
    ['clientAuth takes no clientSecret', () => ({ clientAuth: 'none', clientSecret: secret })],
    ['directory needs clientSecret or clientKey', () => ({ directory: entra.url })],
    [
      'directory must use https',
      () => ({ directory: 'http://graph.example', clientSecret: secret }),
    ],
  ])('is refused in the config: %s', (problem, settings) => {
    expect(() => configOf({ clientSecret: undefined, ...settings() })).toThrow(problem);
  });
});

describe('the account', () => {
  it("is in Entra's ID token even if the config asks for no profile", async () => {
    const provider = providerFor({ method: 'none' }, { scopes: [] });
    expect(accountIn(await signIn(provider), provider.config)).toMatch(/\/object-ana$/);
  });

  it.each([{ oid: 'the-organisation' }, { uid: 'new-in-each-token' }, { oid: 7, tid: 't' }])(
    'is not read into %j',
    (claims) => expect(accountIn({ sub: 'a', iat: 1, ...claims }, configOf({}))).toBeUndefined(),
  );

  it('can be in a claim that the config names, which must then be there', () => {
    const config = configOf({ accountClaim: 'employee' });
    expect(accountIn({ sub: 'a', iat: 1, employee: 7, oid: 'o', tid: 't' }, config)).toBe('7');
    expect(() => accountIn({ sub: 'a', iat: 1 }, config)).toThrow('no usable "employee" claim');
  });
});
