import { createHmac, randomBytes } from 'node:crypto';
import { loadConfig } from '@bx/config';
import { beforeAll, describe, expect, it } from '@jest/globals';
import { demoErp } from '../support/demo-erp.js';
import { eventually } from '../support/eventually.js';
import { type Handler, type Received, serve } from '../support/http-server.js';
import { startModelServer } from '../support/model-server.js';
import { configFile, keysFor, Stack } from '../support/stack.js';

const KEY = randomBytes(32);
const SECRET = `whsec_${KEY.toString('base64')}`;

const accept: Handler = () => ({});
const hang: Handler = () => undefined;
const answer = (status: number, headers = {}): Handler => {
  return (_request, response) => void response.writeHead(status, headers).end();
};

/** Each path is one receiver, and accepts unless a test says otherwise. */
const handlers = new Map<string, Handler>();
let server: Awaited<ReturnType<typeof serve>>;
let model: Awaited<ReturnType<typeof startModelServer>>;
let erp: Awaited<ReturnType<typeof demoErp>>;
let stack: Stack;

/** Each tenant has one user of the same name. */
function config(changes = {}) {
  const webhooks: Record<string, Record<string, object>> = {
    acme: { '/all': {}, '/approvals': { events: ['approval.needed'] } },
    flaky: { '/flaky/path-token': { timeoutMs: 3000 } },
    mixed: { '/slow': { timeoutMs: 60_000 }, '/quick': {} },
    quiet: {},
    ...changes,
  };
  const tenants = Object.entries(webhooks).map(([name, byPath]) => [
    name,
    {
      keys: keysFor({ [name]: ['clerk'] }),
      connectors: { erp: erp.connector },
      roles: { clerk: { write: ['erp.add_note'] } },
      agents: { buyer: {} },
      webhooks: Object.entries(byPath).map(([path, more]) => {
        return { url: server.url + path, secret: SECRET, ...more };
      }),
    },
  ]);
  return {
    models: { default: { baseUrl: model.url, model: 'stand-in' } },
    tenants: Object.fromEntries(tenants),
  };
}

function run(tenant: string) {
  model.script({ text: 'A confidential answer.' });
  return stack.as(tenant).run({ agent: 'buyer', goal: 'A confidential goal' });
}

const received = (path: string, about = '') =>
  server.requests.filter(({ url, body }) => url.pathname === path && body.includes(about));
const outbox = (tenant: string) =>
  stack.sql('SELECT * FROM webhook_outbox WHERE tenant = $1', [tenant]);
const drained = (tenant: string) => eventually(async () => (await outbox(tenant)).length === 0);

function isSigned({ headers, body }: Received) {
  const content = [headers['webhook-id'], headers['webhook-timestamp'], body].join('.');
  const digest = createHmac('sha256', KEY).update(content).digest('base64');
  return headers['webhook-signature'] === `v1,${digest}`;
}

beforeAll(async () => {
  server = await serve((request, response) => {
    return (handlers.get(request.url.pathname) ?? accept)(request, response);
  });
  model = await startModelServer();
  erp = await demoErp();
  stack = await Stack.start(config());
});

describe('a webhook', () => {
  it('says that a run ended, signed, with ids only, to those who asked', async () => {
    const { id, sessionId } = await run('acme');
    await drained('acme');

    expect(server.requests.map(({ url }) => url.pathname)).toEqual(['/all']);
    expect(isSigned(server.requests[0]!)).toBe(true);
    expect(JSON.parse(server.requests[0]!.body)).toEqual({
      type: 'run.ended',
      timestamp: expect.stringMatching(/^\d{4}-.*Z$/),
      data: { tenant: 'acme', runId: id, sessionId, status: 'succeeded' },
    });
  });

  it('says that an approval is needed, without its arguments', async () => {
    const session = await stack.session('acme', 'buyer');
    const cell = await session.exec('bx.erp.add_note(id=1, text="confidential")');
    await drained('acme');

    const ids = { approvalId: cell.approvalId, sessionId: session.id, cellId: cell.id };
    for (const path of ['/all', '/approvals']) {
      expect(received(path, 'approval.needed').map(({ body }) => JSON.parse(body).data)).toEqual([
        { tenant: 'acme', kind: 'write', ...ids },
      ]);
    }
  });

  it("is stored by its event's own transaction", async () => {
    const { id } = await run('acme');
    await drained('acme');
    // The connection closes without a commit.
    const uncommitted = await stack.sql(`BEGIN;
      UPDATE runs SET ended_at = NULL WHERE id = '${id}';
      UPDATE runs SET ended_at = now() WHERE id = '${id}';
      SELECT type FROM webhook_outbox`);

    expect(uncommitted).toEqual([{ type: 'run.ended' }]);
    expect(await outbox('acme')).toEqual([]);
  });

  it('is sent again with the same id after silence or a redirect, which is not followed', async () => {
    const script = [hang, answer(307, { location: '/elsewhere' }), accept];
    handlers.set('/flaky/path-token', (...exchange) => (script.shift() ?? accept)(...exchange));
    const { id } = await run('flaky');
    await drained('flaky');

    const attempts = received('/flaky/path-token', id);
    expect(attempts.map(isSigned)).toEqual([true, true, true]);
    expect(new Set(attempts.map(({ headers, body }) => headers['webhook-id'] + body)).size).toBe(1);
    expect(received('/elsewhere')).toEqual([]);
  });

  it('is given up after the tenth attempt, and the log says so without the path', async () => {
    handlers.set('/flaky/path-token', answer(500));
    const { id } = await run('flaky');
    await stack.process.waitFor(/"attempts":1,"problem":"HTTP 500"/);
    await eventually(async () => {
      await stack.sql(`UPDATE webhook_outbox SET attempts = 9, due_at = now() WHERE attempts < 9`);
      return (await outbox('flaky')).length === 0;
    });

    await stack.process.waitFor(/given up/);
    expect(stack.process.stderr).toMatch(new RegExp(`"attempts":10,.*${id}.*given up`));
    expect(stack.process.stderr).not.toContain('path-token');
  });

  it('leaves no row for a tenant that has none', async () => {
    expect((await run('quiet')).status).toBe('succeeded');
    expect(await outbox('quiet')).toEqual([]);
  });

  it('reaches one receiver while another hangs', async () => {
    handlers.set('/slow', hang);
    for (let count = 0; count < 10; count++) await run('mixed');
    await eventually(() => received('/quick').length === 10 && received('/slow').length >= 8);
    expect(received('/slow')).toHaveLength(8);
  });

  it('outlasts a restart, unless its receiver has left the config', async () => {
    await run('flaky');
    await stack.process.stop();
    handlers.clear();
    server.requests.length = 0;
    stack = await Stack.start(config({ flaky: {} }), { dataDir: stack.dataDir });

    expect(await outbox('flaky')).toEqual([]);
    await drained('mixed');
    expect(new Set(received('/slow').map(({ headers }) => headers['webhook-id'])).size).toBe(10);
  });
});

describe('the webhooks setting', () => {
  const url = 'http://127.0.0.1/hook';
  const file = (...webhooks: object[]) => configFile({ tenants: { acme: { webhooks } } });

  it('is resolved only by the orchestrator', () => {
    const path = file({ url, secret: '${HOOK_SECRET}' });
    expect(loadConfig(path, {}, ['worker', 'proxy']).tenants.get('acme')!.webhooks).toEqual([]);
    expect(() => loadConfig(path, {}, ['orchestrator'])).toThrow('HOOK_SECRET, which is not set');
  });

  it('refuses a weak secret, an unknown event and a repeated address', () => {
    const hook = { url, secret: SECRET };
    expect(() => loadConfig(file({ url, secret: 'short' }), {})).toThrow('must be whsec_');
    expect(() => loadConfig(file({ ...hook, events: ['run.end'] }), {})).toThrow('run.ended');
    expect(() => loadConfig(file(hook, hook), {})).toThrow('must have different addresses');
  });
});
