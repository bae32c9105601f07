import 'reflect-metadata';
import { randomUUID } from 'node:crypto';
import { SEALED } from '@bx/runtime';
import { beforeAll, describe, expect, it } from '@jest/globals';
import { CONTROLLERS } from '../../apps/orchestrator/src/features.js';
import { endpointOf, endpointsOf } from '../../apps/orchestrator/src/http/endpoint.js';
import { OpenApiController } from '../../apps/orchestrator/src/openapi.controller.js';
import { CookieClient } from '../support/cookie-client.js';
import { eventually } from '../support/eventually.js';
import { startModelServer } from '../support/model-server.js';
import { keysFor, secretOf, Stack } from '../support/stack.js';
import { stockSystem } from '../support/stock-system.js';
import { openDatabase } from '../support/stored-data.js';
import { type Access, CALLERS, ROUTE_ACCESS, type Who } from './route-access.js';

const PRIVATE_TEXT = 'for the owner only';
const WRITE = `bx.stock.update_part(id=1, body={"price": "${PRIVATE_TEXT}"})`;
/** A session is withheld only once it has seen something that the mask hides. */
const ASK = `bx.stock.get_part(id=1)\nbx.ask("${PRIVATE_TEXT}")`;

const controllers = [...CONTROLLERS, OpenApiController];
const endpoints = endpointsOf(controllers).map(([, spec]) => spec);
const guarded = Object.entries(ROUTE_ACCESS)
  .filter(([, { allows }]) => allows !== 'public')
  .map(([route, access]) => ({ route, ...(access as Access & { allows: Who[] }) }))
  .toSorted((a, b) => Number(a.spends ?? 0) - Number(b.spends ?? 0));

let stack: Stack;
let model: Awaited<ReturnType<typeof startModelServer>>;
let browser: CookieClient;
/** What a path parameter stands for, by the segment before it. */
let things: Record<string, string>;

beforeAll(async () => {
  model = await startModelServer();
  stack = await Stack.start({
    models: { default: { baseUrl: model.url, model: 'stand-in' } },
    tenants: {
      acme: {
        keys: keysFor({
          owner: ['analyst'],
          colleague: ['analyst'],
          guest: [],
          approver: ['approver'],
          auditor: ['auditor'],
          admin: ['admin'],
          masked: ['admin', 'no_prices'],
        }),
        connectors: { stock: (await stockSystem()).connector },
        roles: {
          analyst: { read: ['stock.*'], write: ['stock.*'] },
          no_prices: { mask: { price: 'redact' } },
        },
        agents: { buyer: {} },
      },
      globex: {
        keys: [{ subject: 'owner', secret: secretOf('stranger'), roles: ['admin', 'analyst'] }],
        roles: { analyst: { read: ['*'], write: ['*'] } },
        agents: { buyer: {} },
      },
    },
  });

  const owner = stack.as('owner');
  model.script(
    { calls: [`bx.save("${PRIVATE_TEXT}", "note.txt")\n${WRITE}`] },
    { text: 'Done.' },
    { text: 'Done.' },
  );
  const run = await owner.run({ agent: 'buyer', goal: PRIVATE_TEXT });
  await stack.as('approver').decide(run.cells[0]!.approvalId!, { approve: true });
  await eventually(async () => (await owner.getRun(run.id)).status === 'succeeded');
  const cell = await owner.getCell(run.cells[0]!.id);
  const waiting = await (await stack.session('owner', 'buyer')).exec(WRITE);
  const asking = await (await stack.session('owner', 'buyer')).exec(ASK);
  await owner.saveScript({ name: 'shared', runId: run.id });
  await stack.http(
    'owner',
    `PUT /v1/sessions/${run.sessionId}/files/${encodeURI(PRIVATE_TEXT)}`,
    {},
  );
  const [start] = await stack.as('admin').audit({ runId: run.id, kind: 'run.started' });
  const schedule = await owner.createSchedule({
    agent: 'buyer',
    goal: PRIVATE_TEXT,
    cron: '0 0 29 2 *',
    timezone: 'UTC',
  });

  const grantId = randomUUID();
  const db = await openDatabase(stack.databaseUrl, stack.keyring);
  const offer = SEALED.grantOffer.seal(db.tenant('acme'), grantId, { parameters: {} });
  await db.close();
  await stack.sql(
    `INSERT INTO user_grants (tenant, id, connector, subject, client, status, sealed_offer, granted_at)
     VALUES ('acme', $1, 'stock', 'owner', '', 'active', $2, now())`,
    [grantId, offer],
  );

  things = {
    schedules: schedule.id,
    grants: grantId,
    runs: run.id,
    sessions: run.sessionId,
    cells: cell.id,
    artifacts: cell.artifacts[0]!.id,
    approvals: waiting.approvalId!,
    requests: asking.requests![0]!.id,
    keys: (await stack.as('admin').createKey({ subject: 'spare', roles: [] })).id,
    scripts: 'shared',
    files: 'rates.json',
    catalog: 'stock.get_part',
    connectors: 'stock',
    records: '1',
    audit: String(start!.seq),
  };
  browser = new CookieClient(stack.url);
  await browser.api('POST /v1/auth/key', { key: secretOf('admin') });
});

function thing(name: string) {
  if (!things[name]) throw new Error(`The walk needs something of "${name}" to name.`);
  return things[name];
}

function requestFor({ route, body }: (typeof guarded)[number]) {
  const [method, path] = route
    .replace(/(\w+)\/:\w+/g, (_match, kind) => `${kind}/${thing(kind)}`)
    .split(' ');
  return {
    method,
    path: path!,
    body: JSON.stringify(body)?.replace(/\$(\w+)/g, (_match, name) => thing(name)),
  };
}

async function ask(who: Who | 'masked' | 'nobody', entry: (typeof guarded)[number]) {
  const { path, ...request } = requestFor(entry);
  const headers = who === 'nobody' ? undefined : { authorization: `Bearer ${secretOf(who)}` };
  const response = await fetch(stack.url + path, { ...request, headers });
  return { status: response.status, text: await response.text() };
}

describe('the route table', () => {
  it('holds every route that the controllers serve', () => {
    const undescribed = controllers.flatMap(({ prototype }) =>
      Object.values(Object.getOwnPropertyDescriptors(prototype))
        .map(({ value }) => value)
        .filter((member) => member && Reflect.hasMetadata('method', member) && !endpointOf(member))
        .map(({ name }) => name),
    );
    expect(undescribed).toEqual([]);
  });

  it('agrees with route-access.ts on which routes exist, and which are public', () => {
    const served = endpoints.map(({ route, isPublic = false }) => [route, { isPublic }]);
    const listed = Object.entries(ROUTE_ACCESS).map(([route, { allows }]) => [
      route,
      { isPublic: allows === 'public' },
    ]);
    expect(Object.fromEntries(listed)).toEqual(Object.fromEntries(served));
  });
});

describe('refuses', () => {
  it.each(guarded)('$route to everyone whom it does not allow', async (entry) => {
    const answers: Record<string, unknown> = { nobody: (await ask('nobody', entry)).status };
    const expected: Record<string, unknown> = { nobody: 401 };

    for (const who of CALLERS.filter((caller) => !entry.allows.includes(caller))) {
      answers[who] = String((await ask(who, entry)).status);
      expected[who] = who === 'stranger' ? '404' : expect.stringMatching(/^40[34]$/);
    }
    const { path, ...request } = requestFor(entry);
    if (request.method !== 'GET') {
      answers.cookieAlone = (await browser.send(path, request)).json?.code;
      expected.cookieAlone = 'csrf_failed';
    }
    expect(answers).toEqual(expected);
  });
});

describe('withholds what a mask hides', () => {
  it.each(guarded.filter(({ spends }) => !spends))(
    'on $route, if it can give any out',
    async (entry) => {
      const gives = async (who: 'admin' | 'masked') =>
        (await ask(who, entry)).text.includes(PRIVATE_TEXT);
      expect({ masked: await gives('masked'), admin: await gives('admin') }).toEqual({
        masked: false,
        admin: entry.gated ?? false,
      });
    },
  );
});

// A refusal proves something only if the same request works for someone.
describe('serves', () => {
  it.each(guarded)(
    '$route to those whom it allows, with nothing that is not theirs',
    async (entry) => {
      const secrets = [
        PRIVATE_TEXT,
        ...['runs', 'sessions', 'cells', 'approvals', 'keys'].map(thing),
      ];
      for (const who of entry.spends ? entry.allows.slice(0, 1) : entry.allows) {
        const { status, text } = await ask(who, entry);
        expect({ who, outcome: status < 300 ? 'success' : status, text }).toMatchObject({
          who,
          outcome: entry.status ?? 'success',
        });

        // Whoever saves a run as a script shares its goal and code with those who may use it.
        const isOutsider =
          /stranger|guest/.test(who) || (who === 'colleague' && !entry.route.includes('/scripts'));
        if (isOutsider)
          expect([who, secrets.filter((secret) => text.includes(secret))]).toEqual([who, []]);
      }
    },
  );
});
