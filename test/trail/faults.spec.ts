import { renameSync } from 'node:fs';
import { beforeAll, describe, expect, it } from '@jest/globals';
import { eventually } from '../support/eventually.js';
import { serve } from '../support/http-server.js';
import { ledgerSystem } from '../support/ledger-system.js';
import { startModelServer } from '../support/model-server.js';
import { configFile, keysFor, Stack } from '../support/stack.js';

let config: { tenants: Record<string, { keys: object[] }> };
let stack: Stack;
let receiver: Awaited<ReturnType<typeof serve>>;

beforeAll(async () => {
  const erp = await ledgerSystem();
  const model = await startModelServer(({ length }) =>
    length > 2 ? { text: 'Done.' } : { calls: ['print("fine")'] },
  );
  receiver = await serve(() => ({}));
  const tenant = (clerk: string, admin: string) => ({
    keys: keysFor({ [clerk]: ['clerk'], [admin]: ['admin'] }),
    connectors: { erp: erp.connector },
    roles: { clerk: { read: ['*'], write: ['erp.pay'] } },
    agents: { buyer: {} },
    siem: { main: { url: `${receiver.url}/siem/${clerk}` } },
    webhooks: [{ url: `${receiver.url}/hook/${clerk}`, secret: `whsec_${'a'.repeat(44)}` }],
  });
  config = {
    models: { default: { baseUrl: model.url, model: 'stand-in' } },
    // The tenant that will break comes first in every sweep.
    tenants: { acme: tenant('ana', 'bo'), globex: { ...tenant('gus', 'gia'), retention: '1s' } },
  };
  stack = await Stack.start(config);
});

describe('what is created', () => {
  const post = (route: string, body: object) => stack.http('ana', `POST /v1/${route}`, body);
  let sessionId: string;
  let runId: string;

  beforeAll(async () => {
    sessionId = (await stack.session('ana', 'buyer')).id;
    runId = (await post('runs', { agent: 'buyer', goal: 'Say so' })).json.id;
    await post('scripts', { name: 'saved', runId });
  });

  const overMcp = () => {
    const params = { name: 'execute', arguments: { code: '1' } };
    const request = { jsonrpc: '2.0', id: 1, method: 'tools/call', params };
    const accept = 'application/json, text/event-stream';
    return stack.http('ana', 'POST /mcp?agent=buyer', request, { accept });
  };
  const subagent = () => post(`sessions/${sessionId}/cells`, { code: 'bx.task("Say so")' });
  const upload = () => stack.http('ana', `PUT /v1/sessions/${sessionId}/files/a.txt`, 'text');
  const key = () => stack.http('bo', 'POST /v1/keys', { subject: 'cy', roles: ['clerk'] });

  it.each([
    ['a session', 'sessions', 'session.created', () => post('sessions', { agent: 'buyer' })],
    ['a fork', 'sessions', 'session.forked', () => post(`sessions/${sessionId}/fork`, {})],
    ['by a run', 'sessions', 'session.created', () => post('runs', { agent: 'buyer', goal: 'Go' })],
    ['by a script', 'sessions', 'session.created', () => post('scripts/saved/runs', {})],
    ['over MCP', 'sessions', 'session.created', overMcp],
    ['for a subagent', 'sessions', 'session.created', subagent],
    ['an upload', 'files', 'file.uploaded', upload],
    ['a script', 'scripts', 'script.saved', () => post('scripts', { name: 'other', runId })],
    ['a key', 'api_keys', 'key.created', key],
  ])('exists only with its record (%s)', async (_what, table, kind, create) => {
    const count = async () => {
      const [{ things, records }] = await stack.sql(
        `SELECT (SELECT count(*)::int FROM ${table}) AS things,
           (SELECT count(*)::int FROM audit_records WHERE kind = $1) AS records`,
        [kind],
      );
      return [things, records];
    };
    const before = await count();
    await stack.sql(
      `ALTER TABLE audit_records ADD CONSTRAINT broken CHECK (kind <> '${kind}') NOT VALID`,
    );
    const refused = await create();
    await stack.sql('ALTER TABLE audit_records DROP CONSTRAINT broken');
    expect(refused.text).toMatch(/audit_unavailable|audit record could not be written/);
    expect(await count()).toEqual(before);

    await create();
    expect(await count()).toEqual(before.map((number) => number + 1));
  });
});

describe('the sweeps', () => {
  const ask = async (subject: string) => {
    const session = await stack.session(subject, 'buyer');
    return { sessionId: session.id, ...(await session.exec('bx.erp.pay(invoice_id=77)')) };
  };
  const makeOverdue = ({ approvalId }: { approvalId?: string }) =>
    stack.sql('UPDATE approvals SET expires_at = now() WHERE id = $1', [approvalId]);
  const hasExpired = async (admin: string, { id }: { id: string }) =>
    (await stack.as(admin).audit({ cellId: id, outcome: 'expired' })).length > 0;
  const logged = (facts: object) =>
    stack.process.stderr
      .split('\n')
      .filter((line) => Object.values(facts).every((value) => line.includes(value)));

  it("go on past an item whose sealed data is damaged, to the same tenant's others", async () => {
    const [stuck, next] = [await ask('ana'), await ask('ana')];
    await stack.sql(
      `UPDATE approvals SET expires_at = now(),
         sealed_decisions = (SELECT sealed_code FROM cells WHERE id = cell_id) WHERE id = $1`,
      [stuck.approvalId],
    );
    await makeOverdue(next);
    await eventually(() => hasExpired('bo', next));
    await eventually(
      () => logged({ id: stuck.approvalId, tenant: 'acme', code: 'data_damaged' })[0],
    );
    expect(await stack.sql(`SELECT id FROM approvals WHERE status = 'pending'`)).toEqual([
      { id: stuck.approvalId },
    ]);
  });

  it('go on for the other tenants when every query of one fails', async () => {
    await ask('ana');
    await stack.sql(`
      CREATE FUNCTION is_sound() RETURNS boolean LANGUAGE plpgsql STABLE AS $$ BEGIN
        IF current_setting('bx.tenant') = 'acme' THEN RAISE 'torn page' USING ERRCODE = 'XX001'; END IF;
        RETURN true;
      END $$;
      DO $$ DECLARE name text; BEGIN
        FOR name IN SELECT DISTINCT tablename FROM pg_policies LOOP
          EXECUTE format('CREATE POLICY damage ON %I AS RESTRICTIVE USING (is_sound())', name);
        END LOOP;
      END $$`);
    const cell = await ask('gus');
    await makeOverdue(cell);
    await eventually(() => hasExpired('gia', cell));

    const wasSent = (path: string, text: string) =>
      receiver.requests.some(({ url, body }) => url.pathname === path && body.includes(text));
    await eventually(() => wasSent('/hook/gus', cell.approvalId!));
    await eventually(() => wasSent('/siem/gus', cell.id));
    const indexed = `SELECT FROM audit_mentions WHERE tenant = 'globex'`;
    await eventually(async () => (await stack.sql(indexed)).length > 0);

    await stack.http('gus', `DELETE /v1/sessions/${cell.sessionId}`);
    await eventually(async () => (await stack.as('gia').audit({ kind: 'session.erased' }))[0]);
    for (const name of ['Indexing', 'expiry of approvals', 'forwarding', 'count of open work'])
      await eventually(() => logged({ name, tenant: '"acme"', error: 'torn page' })[0]);
    expect(logged({ tenant: '"globex"', failed: 'failed' })).toEqual([]);
  });

  it("do not keep another tenant's key from losing its role", async () => {
    config.tenants.globex!.keys = keysFor({ gus: ['clerk'], gia: ['approver'] });
    renameSync(configFile(config), stack.configPath);
    await eventually(async () => (await stack.http('gia', 'GET /v1/keys')).status === 403);
  });
});
