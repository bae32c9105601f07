import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, it } from '@jest/globals';
import { readEnvironment } from './environment.js';
import { loadConfig, type Role } from './load-config.js';

const folder = mkdtempSync(join(tmpdir(), 'bx-test-'));
const file = join(folder, 'bx.yaml');
afterAll(() => rmSync(folder, { recursive: true }));

const CONFIG = `models:
  default:
    baseUrl: http://localhost:8000/v1
    model: qwen
    apiKey: \${MODEL_KEY}
tenants:
  acme:
    keys:
      - { subject: 安娜, secret: "\${ANA_KEY}", roles: [analyst] }
    connectors:
      erp:
        openapi: ./erp.yaml
        auth: { type: bearer, token: "\${ERP_TOKEN}" }
    roles:
      analyst: { read: ["erp.*"], mask: { salary: redact } }
    agents:
      buyer:
        model: default
        limits:
          timeoutMs: \${TIMEOUT:-2000}
`;
const ENV = { MODEL_KEY: 'm', ANA_KEY: 'a', ERP_TOKEN: 'e' };

function load(text: string | Buffer, env: NodeJS.ProcessEnv = ENV, roles?: Role[]) {
  writeFileSync(file, text);
  return loadConfig(file, env, roles);
}

describe('the environment', () => {
  it("chooses the sandbox's driver over the file", () => {
    const text = `sandbox: { driver: namespaces }\n${CONFIG}`;
    expect(load(text, { ...ENV, BX_SANDBOX_DRIVER: 'gvisor' }).sandbox.driver).toBe('gvisor');
    expect(load(CONFIG).sandbox.driver).toBe('namespaces');
    expect(() => load(text, { ...ENV, BX_SANDBOX_DRIVER: 'none' })).toThrow('BX_SANDBOX_DRIVER');
  });

  it('takes addresses and ranges as trusted proxies, and nothing else', () => {
    const BX_TRUSTED_PROXIES = '10.0.0.0/8, ::1,fd00::/8,192.168.1.1';
    expect(readEnvironment({ BX_TRUSTED_PROXIES })).toMatchObject({ BX_TRUSTED_PROXIES });
    expect(() => readEnvironment({ BX_TRUSTED_PROXIES: '10.0.0.0/8,ingress' })).toThrow(
      'The environment variable BX_TRUSTED_PROXIES must be addresses or ranges',
    );
  });
});

describe('a model', () => {
  const withModels = (models: object) => () =>
    load(JSON.stringify({ models, tenants: { acme: {} } }));
  const model = { provider: 'openai', model: 'gpt-5' };

  it.each([
    [{ a: { ...model, fallback: 'backpu' }, backup: model }, 'Did you mean "backup"?'],
    [{ a: { ...model, fallback: 'a' } }, 'leads back to itself'],
    [{ a: { ...model, fallback: 'b' }, b: { ...model, fallback: 'a' } }, 'leads back to itself'],
    [{ a: { ...model, fallback: 'b' }, b: { ...model, actions: 'fence' } }, 'the same `actions`'],
    [{ a: { ...model, provider: 'azure' } }, 'is required with the provider azure'],
    [{ a: { ...model, region: 'eu-west-1' } }, 'only for the provider bedrock'],
    [{ a: { ...model, headers: { 'X-Team': 'a\r\nX-Other: b' } } }, 'printable ASCII'],
  ])('is refused as in %j', (models, reason) => {
    expect(withModels(models)).toThrow(reason);
  });
});

describe('a good config', () => {
  it('gets its defaults, its variables, and paths relative to itself', () => {
    const { sandbox, tenants } = load(CONFIG);
    const acme = tenants.get('acme')!;
    expect(sandbox).toMatchObject({ driver: 'namespaces', idleMs: 15 * 60_000 });
    expect(acme.connectors.get('erp')).toMatchObject({
      openapi: join(folder, 'erp.yaml'),
      auth: [{ token: 'e' }],
    });
    expect(acme.agents.get('buyer')).toMatchObject({
      scanner: { enabled: true },
      state: 'thread',
      limits: {
        timeoutMs: 2000,
        memoryMb: 512,
        maxCalls: 256,
        maxResultChars: 4000,
        maxRepairs: 3,
      },
    });
  });

  it.each([
    ['a byte-order mark', Buffer.from(`\uFEFF${CONFIG}`)],
    ['CRLF', CONFIG.replaceAll('\n', '\r\n')],
    ['UTF-16', Buffer.from(`\uFEFF${CONFIG}`, 'utf16le')],
    ['big-endian UTF-16', Buffer.from(`\uFEFF${CONFIG}`, 'utf16le').swap16()],
  ])('reads the same with %s', (_how, bytes) => {
    expect(load(bytes)).toEqual(load(CONFIG));
  });

  it('needs nothing in a tenant', () => {
    expect(load('tenants:\n  acme:\n').tenants.get('acme')).toMatchObject({ keys: [] });
  });

  it("takes a variable's content as text, never as YAML", () => {
    const secret = 'x", roles: [admin] } # $& ${MODEL_KEY}';
    expect(load(CONFIG, { ...ENV, ANA_KEY: secret }).tenants.get('acme')!.keys).toEqual([
      { subject: '安娜', secret, roles: ['analyst'], attributes: {} },
    ]);
  });

  it.each<[Role, object]>([
    ['worker', {}],
    ['proxy', { ERP_TOKEN: 'e' }],
    ['orchestrator', { MODEL_KEY: 'm', ANA_KEY: 'a' }],
  ])('needs only its own secrets for the %s', (role, env) => {
    const config = load(CONFIG, { ...env }, [role]);
    expect(config.models.size).toBe(role === 'orchestrator' ? 1 : 0);
    expect(config.tenants.get('acme')!.connectors.size).toBe(role === 'proxy' ? 1 : 0);
  });

  it('takes a missing default model from the environment', () => {
    const env = { BX_MODEL_URL: 'http://localhost:1/v1', BX_MODEL: 'm' };
    expect(load('tenants: { acme: {} }', env).models.get('default')).toMatchObject({ model: 'm' });
    expect(() => load('tenants: { acme: {} }', { BX_MODEL: 'm' })).toThrow(
      'BX_MODEL_URL is required',
    );
  });
});

describe('a bad config gives the line and the cause', () => {
  it.each([
    ['timeoutMs', 'timeout', ':20: tenants.acme.agents.buyer.limits.timeout is not a known key'],
    [':-2000', ':-15s', ':20: tenants.acme.agents.buyer.limits.timeoutMs must be a number'],
    [
      'redact',
      'hide',
      ':15: tenants.acme.roles.analyst.mask.salary must be one of: partial, token, redact',
    ],
    ['salary', '"*.salary"', ':15: tenants.acme.roles.analyst.mask.*.salary must be a field name'],
    [
      '[analyst]',
      '[analist]',
      ':9: tenants.acme.keys.0.roles names the role "analist", which is not defined. Did you mean "analyst"?',
    ],
    [
      'model: default',
      'model: other',
      ':18: tenants.acme.agents.buyer.model names the model "other"',
    ],
    [
      'ERP_TOKEN',
      'UNSET',
      ':13: tenants.acme.connectors.erp.auth.token needs the environment variable UNSET',
    ],
    ['ANA_KEY', 'ANA-KEY', ':9: tenants.acme.keys.0.secret has a ${…} that is not a variable'],
    ['"${ANA_KEY}"', '${ANA_KEY}', 'write "${NAME}" in quotes'],
    ['"${ANA_KEY}"', '12345', ':9: tenants.acme.keys.0.secret must be text'],
    [
      'http://localhost',
      'localhost',
      ':3: models.default.baseUrl must be an http:// or https:// address',
    ],
    ['erp:', 'search:', ':11: tenants.acme.connectors.search is a name that the SDK itself uses'],
    ['erp:', 'python:', ':11: tenants.acme.connectors.python is a name that the SDK itself uses'],
    ['    roles:\n', '    keys:\n', ':14: Map keys must be unique'],
    ['    agents:', '\tagents:', ':16: Tabs are not allowed'],
    ['model: qwen', 'model:\u00A0qwen', 'no-break or full-width space'],
    [CONFIG, '', ':1: tenants must name at least one tenant'],
  ])('%j written as %j', (good, bad, message) => {
    expect(() => load(CONFIG.replace(good, () => bad))).toThrow(message);
  });

  it('in another encoding', () => {
    expect(() => load(Buffer.from('tenants:\n  caf\xe9:\n', 'latin1'))).toThrow(
      ':2: this is not UTF-8',
    );
  });
});
