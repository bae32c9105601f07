import { join } from 'node:path';
import { PACKAGE_ROOT } from '@bx/config';
import { type Cell, hasEnded, type NewRun, type Run } from '@bx/contract';
import { beforeAll, describe, expect, it } from '@jest/globals';
import {
  Client,
  type ElicitResult,
  StreamableHTTPClientTransport,
} from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { runBx } from '../support/bx-process.js';
import { eventually } from '../support/eventually.js';
import { serve } from '../support/http-server.js';
import { callIn, type Message, type Reply, startModelServer } from '../support/model-server.js';
import { atEnd } from '../support/scratch.js';
import { keysFor, secretOf, Stack } from '../support/stack.js';
import { stockSystem } from '../support/stock-system.js';

const object = (properties: object, required: string[] = []) => ({
  type: 'object',
  properties,
  required,
});
const TOOLS: NewRun['tools'] = [
  {
    name: 'rate',
    description: 'An exchange rate.\nIt is of yesterday.',
    effect: 'read',
    parameters: object({ to: { type: 'string', pattern: '^(\\w+)+$' } }, ['to']),
  },
  { name: 'findPayee', effect: 'read', parameters: object({ bankAccount: { type: 'string' } }) },
  { name: 'book', effect: 'write', parameters: object({ room: { type: 'integer' } }, ['room']) },
];

let stack: Stack;
let config: object;
let model: Awaited<ReturnType<typeof startModelServer>>;
let hooks: Awaited<ReturnType<typeof serve>>;

/** The stand-in runs its goal as code, and then repeats what it was told. */
function obey(messages: Message[]): Reply {
  const goal = messages[1]!.content.split(/\n\n(?:Your final reply|Note: Today is)/)[0]!;
  const output = messages.find(({ role }) => role === 'tool');
  if (output) return { text: output.content.replace(/\d/g, '') };
  if (goal.startsWith('{')) return { calls: [{ name: 'ask_user', json: goal }] };
  return { calls: [goal.includes('await ') ? callIn('javascript', goal) : goal] };
}

beforeAll(async () => {
  [model, hooks] = await Promise.all([startModelServer(obey), serve(() => ({}))]);
  const { connector } = await stockSystem();
  const tenant = {
    keys: keysFor({
      ana: ['clerk'],
      cy: ['clerk'],
      masked: ['clerk', 'discreet'],
      trusted: ['booker'],
      bo: ['admin'],
      reviewer: ['auditor', 'discreet'],
    }),
    connectors: { stock: connector },
    roles: {
      clerk: { read: ['stock.*'], write: ['stock.*'] },
      booker: { writeUnattended: ['app.*'] },
      discreet: { mask: { bank_account: 'token', salary: 'redact' } },
    },
    agents: {
      buyer: { allow: ['stock.*'] },
      helper: {},
      hurried: { limits: { inputTimeMs: 100 } },
      silent: { mayAsk: false },
    },
    webhooks: [{ url: hooks.url, secret: `whsec_${'a'.repeat(32)}`, events: ['input.needed'] }],
  };
  const parking = { ...tenant, keys: keysFor({ pat: ['booker'] }), approvals: { holdMs: 0 } };
  config = {
    models: { default: { baseUrl: model.url, model: 'stand-in' } },
    tenants: { acme: tenant, parking },
  };
  stack = await Stack.start(config);
});

async function start(goal: string, subject = 'ana', more: Partial<NewRun> = {}) {
  const client = () => stack.as(subject);
  const first = await client().run({ agent: 'buyer', goal, tools: TOOLS, ...more });
  const once = (holds: (run: Run) => unknown) =>
    eventually(async () => {
      const run = await client().getRun(first.id);
      return holds(run) ? run : undefined;
    });
  const requests = async (count = 1) =>
    (await once((run) => run.requests.length === count)).requests;
  return {
    ...{ first, once, requests },
    answer: async (result: unknown) => client().answer((await requests())[0]!.id, { result }),
    cell: async () => (await once(({ status }) => hasEnded(status))).cells[0]!,
    async approve() {
      const { cells } = await once(({ status }) => status === 'waiting_approval');
      await stack.as('bo').decide(cells[0]!.approvalId!, { approve: true });
      return stack.http('bo', `GET /v1/approvals/${cells[0]!.approvalId}`);
    },
  };
}

const post = (subject: string, id: string, body: unknown, headers = {}) =>
  stack.http(subject, `POST /v1/requests/${id}/answer`, body, headers);
const codes = (...calls: string[]) => `
def code(call):
    try: return call()
    except bx.Error as error: return error.code
[${calls.map((call) => `code(lambda: ${call})`).join(', ')}]`;
const untilParked = ({ id }: Pick<Cell, 'id'>) =>
  eventually(
    async () =>
      (await stack.sql(`SELECT FROM cells WHERE id = $1 AND status = 'parked'`, [id])).length,
  );

describe("a caller's tool", () => {
  it('is answered by its own caller, once, and is audited', async () => {
    const run = await start('bx.app.rate(to="Thaler")');
    const { status, requests, cells } = run.first;
    const id = requests[0]!.id;
    expect(status).toBe('waiting_input');
    expect(requests).toMatchObject([{ kind: 'tool', name: 'rate', arguments: { to: 'Thaler' } }]);
    expect(model.requests.at(-1).messages[0].content).toMatch(
      /bx.app.rate\(to=...\)\n.* of yesterday/,
    );

    expect((await post('cy', id, { result: 1 })).status).toBe(404);
    expect((await post('bo', id, { result: 1 })).status).toBe(403);
    for (const body of [{}, { result: 1, error: 'x' }, { error: 7 }, { answer: 1 }]) {
      expect((await post('ana', id, body)).status).toBe(400);
    }
    const key = { 'idempotency-key': 'k' };
    expect((await post('ana', id, '{"result":9007199254740993}', key)).status).toBe(200);
    expect((await post('ana', id, '{"result":9007199254740993}', key)).status).toBe(200);
    expect((await post('ana', id, { result: 2 })).json.code).toBe('already_answered');
    expect((await run.cell()).valueText).toBe('9007199254740993');

    const trail = await stack.as('bo').audit({ cellId: cells[0]!.id });
    expect(trail.filter(({ kind }) => /^(input|call)/.test(kind))).toMatchObject([
      { kind: 'input.requested' },
      { kind: 'input.answered', subject: 'ana' },
      { kind: 'call', operation: 'app.rate', outcome: 'ok' },
    ]);
    const { body } = await eventually(() => hooks.requests.find((one) => one.body.includes(id)));
    expect(JSON.parse(body)).toMatchObject({ type: 'input.needed', data: { runId: run.first.id } });
    expect(await stack.dump()).not.toContain('Thaler');
  });

  it('refuses calls that do not fit, and asks nobody', async () => {
    const calls = [
      'rate()',
      'rate(to=1)',
      'rate(to="a", too=1)',
      `rate(to="${'a'.repeat(60)}!")`,
      'rates()',
    ];
    const { first } = await start(codes(...calls.map((call) => `bx.app.${call}`)));
    expect(first.cells[0]!.value).toEqual([
      ...Array(4).fill('invalid_arguments'),
      'unknown_operation',
    ]);
  });

  it.each([
    [[{ name: 'a b', effect: 'read' }], 'name'],
    [[{ name: 'a' }], 'effect'],
    [[{ name: 'a', effect: 'read', parameters: { type: 'string' } }], 'parameters'],
    [[{ name: 'a', effect: 'read', parameters: object({ b: { type: 'text' } }) }], 'parameters'],
    [
      [
        { name: 'get_a', effect: 'read' },
        { name: 'getA', effect: 'write' },
      ],
      'name',
    ],
  ])('cannot be declared as %j', async (tools, field) => {
    const { status, json } = await stack.http('ana', 'POST /v1/runs', {
      agent: 'buyer',
      goal: '1',
      tools,
    });
    expect([status, json.detail]).toEqual([400, expect.stringMatching(`tools.*${field}`)]);
  });

  it('has many calls open at once, and tells of those that follow', async () => {
    const run = await start(`const slow = bx.app.rate({ to: 'slow' });
      const chained = async () => bx.app.findPayee({ bankAccount: await bx.app.rate({ to: 'first' }) });
      await Promise.all([slow, chained().catch((error) => error.code + ' ' + error.message)])`);
    const ana = stack.as('ana');
    const [slow, first] = await run.requests(2);
    await ana.answer(first!.id, { result: 'DE1' });
    for await (const event of ana.events(run.first.id)) {
      const next = 'cell' in event && event.cell.requests?.find(({ name }) => name === 'findPayee');
      if (!next) continue;
      expect(next.arguments).toEqual({ bankAccount: 'DE1' });
      await ana.answer(next.id, { error: 'No such payee' });
      break;
    }
    await ana.answer(slow!.id, { result: null });
    expect((await run.cell()).value).toEqual([null, 'caller_error No such payee']);
  });

  it("masks results, gives back no token's value, and is withheld from a masked reviewer", async () => {
    const code = 'p = bx.app.find_payee()\nbx.app.findPayee(bankAccount=p["bank_account"])\np';
    const payee = { bank_account: 'DE89370400440532013000', salary: 73_519 };
    const [masked, plain] = await Promise.all([start(code, 'masked'), start(code)]);
    await Promise.all([masked.answer(payee), plain.answer(payee)]);
    expect((await masked.requests())[0]!.arguments.bankAccount).toMatch(/^tok1/);
    await masked.answer(null);
    expect((await masked.cell()).valueText).not.toMatch(/DE89|73519/);

    await plain.requests();
    const seen = await stack.as('reviewer').getRun(plain.first.id);
    expect(seen.requests).toMatchObject([{ name: 'findPayee' }]);
    expect(JSON.stringify(seen)).not.toContain('DE89');

    await stack.as('bo').eraseRun(plain.first.id);
    expect(
      await stack.sql('SELECT FROM input_requests WHERE root_run_id = $1', [plain.first.id]),
    ).toEqual([]);
  });

  it('is open to the subagents that may use it', async () => {
    const task = (agent: string) => `bx.task('print(bx.app.rate(to="EUR"))', agent="${agent}")`;
    const run = await start(`[${task('helper')}, ${task('buyer')}]`, 'ana', { agent: 'helper' });
    expect(run.first.status).toBe('waiting_input');
    await run.answer('dear');
    expect((await run.cell()).value).toEqual([
      expect.stringContaining('dear'),
      expect.stringContaining('may not use app.rate'),
    ]);
  });

  it('is withdrawn by a cancel', async () => {
    const { first } = await start('bx.app.rate(to="EUR")');
    expect(await stack.as('ana').cancelRun(first.id)).toMatchObject({
      status: 'cancelled',
      requests: [],
    });
    expect((await post('ana', first.requests[0]!.id, { result: 1 })).json.code).toBe(
      'request_closed',
    );
  });
});

describe("a caller's write", () => {
  it('is approved before the caller hears of it, and is made once', async () => {
    const run = await start(
      codes('bx.app.book(room=1)', 'bx.app.book(room=1)', 'bx.app.book.again(room=1)'),
    );
    expect(run.first).toMatchObject({ status: 'waiting_approval', requests: [] });
    expect((await run.approve()).json).toMatchObject({ operation: 'app.book', changeCount: 2 });
    await run.answer('booked');
    await stack.as('ana').answer((await run.requests())[0]!.id, { error: 'Taken' });
    const { value, changes } = await run.cell();
    expect(value).toEqual(['booked', 'duplicate', 'caller_error']);
    expect(changes.map(({ status }) => status)).toEqual(['applied', 'failed']);
  });

  it.each([
    ['a tool', 'bx.app.rate(to="a")', 'rate'],
    ['a question', 'bx.ask("More?")', 'ask'],
  ])('is rehearsed as far as %s, which only the real cell puts', async (_what, call, name) => {
    const run = await start(`for room in (1, 2): bx.app.book(room=room)\n${call}`);
    expect(run.first).toMatchObject({ status: 'waiting_approval', requests: [] });
    expect((await run.approve()).json).toMatchObject({ changeCount: 2, moreMayFollow: true });
    for (const wanted of ['book', 'book', name]) {
      expect(await run.requests()).toMatchObject([{ name: wanted }]);
      await run.answer('yes');
    }
    expect((await run.cell()).value).toBe('yes');
  });

  it('is not asked for by a dry run', async () => {
    const { first } = await start('bx.app.book(room=1)', 'trusted', { dryRun: true });
    expect(first).toMatchObject({
      status: 'succeeded',
      cells: [{ changes: [{ status: 'dry_run' }] }],
    });
  });

  it('is in doubt once it has expired, where a read fails', async () => {
    const run = await start(codes('bx.app.rate(to="a")', 'bx.app.book(room=1)'), 'trusted', {
      agent: 'hurried',
    });
    const { cells } = await run.once(({ status }) => status === 'in_doubt');
    await stack.as('bo').settle(cells[0]!.approvalId!, { outcome: 'happened' });
    expect((await run.cell()).value).toEqual(['expired', null]);
  });
});

describe('a question', () => {
  it.each([
    ['python', 'bx.ask("Which plant?", choices=["Ulm", 7])', 'Bonn', 7],
    ['javascript', 'await bx.ask("How many?", { schema: { type: "integer", minimum: 1 } })', 0, 3],
  ])('waits in a plain %s cell for an answer that fits', async (language, code, wrong, right) => {
    const ana = stack.as('ana');
    const cell = await ana.execute((await ana.createSession('buyer')).id, code, { language });
    expect(cell).toMatchObject({
      status: 'waiting_input',
      requests: [{ kind: 'question', name: 'ask' }],
    });
    const { id } = cell.requests![0]!;
    expect((await post('ana', id, { result: wrong })).json).toMatchObject({
      status: 400,
      detail: expect.stringMatching(/^result: /),
    });
    await ana.answer(id, { result: right });
    expect((await Array.fromAsync(ana.cellEvents(cell.id))).at(-1)).toMatchObject({
      cell: { value: right },
    });
  });

  it('can come from the model with no code', async () => {
    const question = { question: 'Which "plant"?\n\\', choices: ['Ulm', '沪'] };
    const run = await start(JSON.stringify(question));
    expect(run.first.requests).toMatchObject([{ kind: 'question', arguments: question }]);
    await run.answer('沪');
    expect((await run.once(({ answer }) => answer)).answer).toContain('沪');
  });

  it('must be well formed, and allowed', async () => {
    const asks = ['""', '"a", choices=[]', '"a", choices="bc"', '"a", schema={"type": "text"}'];
    const { exec } = await stack.session('ana', 'buyer');
    expect((await exec(codes(...asks.map((ask) => `bx.ask(${ask})`)))).value).toEqual(
      Array(4).fill('invalid_arguments'),
    );
    expect((await (await stack.session('ana', 'silent')).exec('bx.ask("a")')).error?.code).toBe(
      'denied',
    );
  });
});

describe('a question reaches a person', () => {
  const TWO = `[bx.ask("Which plant?", ["Ulm", "Bonn"]), bx.ask("How many?", schema={"type": "integer"})]`;
  const env = () => ({ BX_URL: stack.url, BX_API_KEY: secretOf('ana') });

  it('in bx run, until its input ends', async () => {
    const goal = codes(TWO, 'bx.ask("More?")');
    const args = ['run', goal, '--agent', 'buyer', '--json'];
    const { stdout, stderr } = await runBx(args, { env: env(), input: '2\nmany\n3\n' });
    expect(stderr).toMatch(/Which plant\?\n {2}1. Ulm\n[^]*must be integer/);
    expect(JSON.parse(stdout).cells[0].value).toEqual([['Bonn', 3], 'caller_error']);
  });

  async function mcp(way: string, version: string, replies?: ElicitResult[]) {
    const mode = version === '2025' ? 'legacy' : { pin: '2026-07-28' };
    const capabilities = replies ? { elicitation: {} } : {};
    const client = new Client(
      { name: 'test', version: '1' },
      { capabilities, versionNegotiation: { mode } },
    );
    const forms: unknown[] = [];
    if (replies) {
      client.setRequestHandler(
        'elicitation/create',
        ({ params }) => replies[forms.push(params) - 1]!,
      );
    }
    const args = [join(PACKAGE_ROOT, 'dist/apps/cli/src/main.js'), 'mcp', '--agent', 'buyer'];
    const requestInit = { headers: { authorization: `Bearer ${secretOf('ana')}` } };
    await client.connect(
      way === 'stdio'
        ? new StdioClientTransport({ command: process.execPath, args, env: env() })
        : new StreamableHTTPClientTransport(new URL('/mcp?agent=buyer', stack.url), {
            requestInit,
          }),
    );
    atEnd(() => client.close());
    const call = async (name: string, given: object) => {
      const result = await client.callTool({ name, arguments: { ...given, waitSeconds: 50 } });
      return (result.structuredContent ?? result) as Cell;
    };
    return { call, forms };
  }

  it.each([
    ['http', '2025'],
    ['http', '2026'],
    ['stdio', '2025'],
  ])('by elicitation over %s in the MCP of %s', async (way, version) => {
    const { call, forms } = await mcp(way, version, [
      { action: 'accept', content: { answer: 'Bonn' } },
      { action: 'accept', content: { answer: 3 } },
      { action: 'decline' },
    ]);
    const cell = await call('execute', { code: codes(TWO, 'bx.ask("More?")') });
    expect(cell).toMatchObject({
      status: 'succeeded',
      value: [['Bonn', 3], 'caller_error'],
      repeated: false,
    });
    expect(forms[0]).toMatchObject({
      message: 'Which plant?',
      requestedSchema: { properties: { answer: { enum: ['Ulm', 'Bonn'] } } },
    });
  });

  it.each([
    ['http', '2025'],
    ['stdio', '2026'],
  ])('through the model of an MCP client with no forms, over %s', async (way, version) => {
    const { call } = await mcp(way, version);
    const { requests } = await call('execute', { code: 'bx.ask("Which plant?")' });
    expect(await call('answer', { requestId: requests![0]!.id, result: 'Ulm' })).toMatchObject({
      value: 'Ulm',
    });
  });
});

describe('waiting', () => {
  it('holds no sandbox, and survives kill -9 with the same requests', async () => {
    const code =
      'import uuid\n[bx.app.rate.map([{"to": uuid.uuid4().hex}, {"to": "b"}]), bx.app.book(room=1)]';
    const run = await start(code, 'pat');
    const cell = run.first.cells[0]!;
    for (let answered = 0; answered < 2; answered++) {
      const { requests } = await run.once((now) => now.requests[0]);
      await untilParked(cell);
      await stack.as('pat').answer(requests[0]!.id, { result: 5 });
    }
    const { requests } = await run.once((now) => now.requests[0]?.name === 'book');
    await untilParked(cell);
    await stack.process.stop('SIGKILL');
    stack = await Stack.start(config, { dataDir: stack.dataDir });

    expect(await run.requests()).toEqual(requests);
    await run.answer('booked');
    expect(await run.cell()).toMatchObject({
      value: [[5, 5], 'booked'],
      changes: [{ status: 'applied' }],
    });
    expect(
      await stack.sql('SELECT FROM input_requests WHERE cell_id = $1', [cell.id]),
    ).toHaveLength(3);
  });
});
