import { type Cell, hasEnded } from '@bx/contract';
import { beforeAll, expect, it } from '@jest/globals';
import { Random } from '../../apps/demo-erp/src/purchasing/seed/random.js';
import { ROUTE_ACCESS } from '../e2e/route-access.js';
import { eventually } from '../support/eventually.js';
import { serve } from '../support/http-server.js';
import { startModelServer } from '../support/model-server.js';
import { keysFor, secretOf, Stack } from '../support/stack.js';
import { staffSystem } from '../support/staff-system.js';
import { moveOn, runEnd } from '../support/waits.js';
import {
  castPeople,
  isHiddenFrom,
  marksIn,
  type Person,
  ROLES,
  rolesOf,
  withDecodings,
} from './people.js';
import { PERSON_SCRIPT, planWork, type Work } from './random-work.js';

const SEED = Number(process.env.SECRECY_SEED ?? 1);
const ROUNDS = Number(process.env.SECRECY_ROUNDS ?? 1);

const random = new Random(SEED);
const people = castPeople(random);
const READING = Object.entries(ROUTE_ACCESS)
  .filter(([route, { allows }]) => route.startsWith('GET ') && allows !== 'public')
  .map(([route]) => route.slice(4));

let stack: Stack;
let model: Awaited<ReturnType<typeof startModelServer>>;
let receiver: Awaited<ReturnType<typeof serve>>;

/** Each mark that reached someone from whom it is hidden, and how. */
const leaks: string[] = [];
/** The routes by which marks reached those who may see them, which shows that the search can find one. */
const carriers = new Set<string>();
let shownToLimited = 0;

function search(viewer: Person, route: string, text: string) {
  for (const mark of marksIn(withDecodings(text))) {
    if (isHiddenFrom(viewer, mark))
      leaks.push(`${route} gave ${mark.text} to ${JSON.stringify(viewer)}`);
    else carriers.add(route);
  }
}

async function ask(viewer: Person, route: string, path: string, body?: object) {
  const response = await fetch(stack.url + path, {
    method: body ? 'POST' : 'GET',
    body: JSON.stringify(body),
    headers: {
      authorization: `Bearer ${secretOf(viewer.subject)}`,
      'content-type': 'application/json',
    },
  });
  const text = await response.text();
  expect([path, response.status < 500]).toEqual([path, true]);
  search(
    viewer,
    route,
    `${[...response.headers].join('\n')}\n${decodeURI(response.headers.get('content-disposition') ?? '')}\n${text}`,
  );
  return text;
}

/** Every route that reads one of these things, as everyone. A stream ends only with its cell or run. */
async function lookAt(
  things: Record<string, string | undefined>,
  owner: Person,
  withStreams: boolean,
) {
  const routes = READING.filter(
    (route) =>
      things[/(\w+)\/:/.exec(route)?.[1] ?? ''] && (withStreams || !route.endsWith('events')),
  );
  const look = async (viewer: Person) => {
    for (const route of routes) {
      const text = await ask(
        viewer,
        route,
        route.replace(/(\w+)\/:\w+/, (_match, kind) => `${kind}/${things[kind]}`),
      );
      const isLimited = viewer.masked.length > 0 || !!viewer.region;
      if (isLimited && viewer !== owner && marksIn(text).length > 0) shownToLimited++;
    }
    if (!things.cells || !withStreams) return;
    const call = (method: string, params: object) =>
      ask(viewer, method, '/mcp', { jsonrpc: '2.0', id: 1, method, params });
    await call('tools/call', { name: 'wait', arguments: { cellId: things.cells } });
    await call('resources/read', { uri: `bx://artifacts/${things.artifacts}` });
  };
  await Promise.all(people.map(look));
}

/** The owner and the model repeat what they have seen: in the goal, the plan, the code and the answer. */
async function start({ owner, read, use, place }: Work): Promise<Cell> {
  const client = stack.as(owner.subject);
  const { id } = await client.createSession('helper');
  const first = await client.execute(id, read);
  expect(first.error).toBeUndefined();
  const seen = String(first.value);
  const code = `${use} # ${seen}`;
  if (place !== 'run')
    return client.execute(place === 'fork' ? (await client.forkSession(id)).id : id, code);

  model.script({ text: `I will use ${seen}`, calls: [code] });
  return (await client.run({ agent: 'helper', sessionId: id, goal: `Check ${seen}` })).cells[0]!;
}

async function play(work: Work, number: number) {
  const { owner } = work;
  const client = stack.as(owner.subject);
  model.script();
  let cell = await start(work);
  const { id: cells, sessionId: sessions, runId: runs, approvalId: approvals } = cell;

  if (!hasEnded(cell.status)) {
    await lookAt({ cells, runs, approvals }, owner, false);
    // Approving a remark would put hidden values into a field that everyone may read.
    const decision = { approve: !work.use.includes('remark'), comment: cell.code };
    await stack.as('root').decide(approvals!, decision);
    cell = await moveOn(client, cell);
  }
  const run = runs ? await runEnd(client, runs) : undefined;
  const saved =
    run &&
    (await stack.http(owner.subject, 'POST /v1/scripts', { name: `saved${number}`, runId: runs }));

  const things = {
    cells,
    sessions,
    runs,
    approvals,
    artifacts: cell.artifacts[0]?.id,
    scripts: saved?.json.name,
  };
  await lookAt(things, owner, true);
  for (const child of run?.children ?? []) await lookAt({ runs: child.id }, owner, true);
  for (const { body } of model.raw) search(owner, 'prompt', body);
}

beforeAll(async () => {
  const system = await staffSystem();
  model = await startModelServer((messages) => ({ text: `So: ${messages.at(-1)!.content}` }));
  receiver = await serve(() => ({}));
  const keys = keysFor({
    root: ['admin'],
    ...Object.fromEntries(people.map((one) => [one.subject, rolesOf(one)])),
  });
  const acme = {
    keys: keys.map((key) => ({
      ...key,
      attributes: { region: people.find(({ subject }) => subject === key.subject)?.region ?? '' },
    })),
    roles: ROLES,
    connectors: { hr: system.connector },
    agents: { helper: {} },
    approvals: { holdMs: 0 },
    webhooks: [{ url: receiver.url, secret: `whsec_${Buffer.alloc(32, 1).toString('base64')}` }],
  };
  const models = { default: { baseUrl: model.url, model: 'stand-in' } };
  stack = await Stack.start({ models, tenants: { acme } }, { env: { BX_LOG_LEVEL: 'debug' } });
  await stack.as('root').saveScript(PERSON_SCRIPT);
});

it(`shows no marked value to anyone from whom it is hidden (seed ${SEED})`, async () => {
  for (const [number, work] of planWork(random, people, ROUNDS).entries()) await play(work, number);

  const { items: records } = (await stack.http('root', 'GET /v1/audit?kind=call&limit=20')).json;
  for (const { seq } of records) await lookAt({ audit: String(seq) }, people[0]!, false);
  const guesses = [
    ...new Map(marksIn(JSON.stringify(records)).map((mark) => [mark.text, mark])).values(),
  ];
  for (const viewer of people) {
    for (const route of READING.filter((one) => !one.includes(':')))
      await ask(viewer, route, route);
    await ask(viewer, 'CSV export', '/v1/audit/export?format=csv');
    await ask(viewer, '/v1/approvals', '/v1/approvals?brief=true');
    await ask(viewer, '/v1/runs', '/v1/runs?subagents=true');
    await ask(viewer, '/v1/sessions', '/v1/sessions?titles=true');
    for (const { text } of guesses.filter((mark) => isHiddenFrom(viewer, mark))) {
      const { items } = await stack.as(viewer.subject).auditPage({ businessId: text });
      const story = await stack.as(viewer.subject).storyPage(text);
      if (items.length + story.items.length > 0)
        leaks.push(`A search confirmed ${text} to ${JSON.stringify(viewer)}`);
    }
  }

  expect([...new Set(leaks)]).toEqual([]);
  expect([...carriers]).toEqual(
    expect.arrayContaining([
      ...[
        'prompt',
        'tools/call',
        'resources/read',
        'CSV export',
        '/v1/audit/export',
        '/v1/audit/:seq',
      ],
      ...['/v1/cells/:id', '/v1/cells/:id/events', '/v1/artifacts/:id', '/v1/approvals/:id'],
      ...['/v1/runs', '/v1/runs/:id/events', '/v1/runs/:id/receipt', '/v1/scripts/:name'],
    ]),
  );
  expect(shownToLimited).toBeGreaterThan(0);
}, 600_000);

it('leaves none in a webhook, the log or the metrics', async () => {
  const bodies = () => receiver.requests.map(({ body }) => body).join('\n');
  await eventually(() => /approval.needed/.test(bodies()) && /run.ended/.test(bodies()));
  const metrics = await (await fetch(`${stack.url}/metrics`)).text();
  const { stdout, stderr } = stack.process;
  expect(marksIn(withDecodings([bodies(), stdout, stderr, metrics].join('\n')))).toEqual([]);
});

it('leaves none in any table, though the key opens some', async () => {
  expect(marksIn(await stack.everythingStored())).not.toEqual([]);
  expect(marksIn(withDecodings(await stack.dump()))).toEqual([]);
});
