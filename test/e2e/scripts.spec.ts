import type { NewScript } from '@bx/contract';
import { beforeAll, describe, expect, it } from '@jest/globals';
import { runBx } from '../support/bx-process.js';
import { startModelServer } from '../support/model-server.js';
import { keysFor, secretOf, Stack } from '../support/stack.js';
import { stockSystem } from '../support/stock-system.js';
import { runEnd } from '../support/waits.js';

let stack: Stack;
let model: Awaited<ReturnType<typeof startModelServer>>;
let stock: Awaited<ReturnType<typeof stockSystem>>;

const ana = () => stack.as('ana');
const bx = (...args: string[]) =>
  runBx(['scripts', ...args], { env: { BX_URL: stack.url, BX_API_KEY: secretOf('ana') } });

function runOf(cells: string[], sessionId?: string) {
  model.script(...cells.map((code) => ({ calls: [code] })), { text: 'Done.' });
  return ana().run({ agent: 'buyer', goal: 'Work out the margin of a part', sessionId });
}

function saveCode(name: string, code: string, more: Partial<NewScript> = {}) {
  return ana().saveScript({ name, agent: 'buyer', cells: [{ code }], ...more });
}

beforeAll(async () => {
  [model, stock] = await Promise.all([startModelServer(), stockSystem()]);
  const clerk = {
    read: ['stock.*'],
    write: ['stock.update_part'],
    writeUnattended: ['stock.create_move'],
  };
  stack = await Stack.start({
    models: { default: { baseUrl: model.url, model: 'stand-in' } },
    tenants: {
      acme: {
        keys: keysFor({ ana: ['clerk'], bo: ['admin'], cy: ['guest'] }),
        connectors: { stock: stock.connector },
        roles: { clerk, guest: {} },
        agents: { buyer: {} },
      },
      other: { keys: keysFor({ zed: ['admin'] }) },
    },
  });

  stock.parts.set(2, { id: 2, price: 25, cost: 5, version: 1 });
  const { id: runId } = await runOf([
    'part = bx.stock.get_part(id=1)\nprint(part["margin"])',
    '{"margin": (part["price"] - part["cost"]) * 100}',
  ]);
  const parameters = [{ name: 'id' }, { name: 'quantity', replaces: 100 }];
  await ana().saveScript({ name: 'part-margin', runId, parameters });
});

describe('a saved run', () => {
  it('keeps what its failed cell had set, with parameters in place of literals', async () => {
    expect(await ana().getScript('part-margin')).toMatchObject({
      version: 1,
      description: 'Work out the margin of a part',
      operations: ['stock.get_part'],
      parameters: [
        { name: 'id', type: 'integer', default: 1 },
        { name: 'quantity', type: 'integer', default: 100 },
      ],
      cells: [
        { code: 'part = bx.stock.get_part(id=bx_args["id"])' },
        { code: '{"margin": (part["price"] - part["cost"]) * bx_args["quantity"]}' },
      ],
    });
    expect(JSON.stringify(await stack.sql('SELECT s::text FROM scripts s'))).not.toContain('part[');
  });

  it('runs with other arguments and no model, and is audited', async () => {
    model.script();
    const run = await ana().runScript('part-margin', { arguments: { id: 2 } });
    expect(run).toMatchObject({
      status: 'succeeded',
      output: { margin: 2000 },
      script: { name: 'part-margin', version: 1 },
      steps: 0,
    });
    expect(model.requests).toEqual([]);
    const records = await stack.as('bo').audit({ runId: run.id });
    expect(records.filter(({ kind }) => kind === 'run.started' || kind === 'call')).toMatchObject([
      { detail: { script: 'part-margin' }, payload: { arguments: { id: 2, quantity: 100 } } },
      { subject: 'ana', operation: 'stock.get_part', outcome: 'ok' },
    ]);
  });

  it("runs with its caller's rights, not its author's, and only in its tenant", async () => {
    expect(await stack.as('bo').runScript('part-margin')).toMatchObject({
      error: { code: 'script_failed' },
      cells: [{ error: { code: 'denied' } }],
    });
    for (const stranger of ['cy', 'zed']) {
      await expect(stack.as(stranger).runScript('part-margin')).rejects.toMatchObject({
        code: 'not_found',
      });
    }
  });

  it('is found with bx.search by those who could run it, and called from code', async () => {
    const search = 'str(bx.search("margin of a part"))';
    const { exec } = await stack.session('ana', 'buyer');
    expect((await exec(search)).value).toContain('scripts.part_margin');
    expect((await exec('print(bx.describe("scripts.part_margin"))')).stdout).toContain('quantity');
    expect((await exec('bx.scripts.part_margin(quantity=2)')).value).toEqual({ margin: 6 });
    expect((await (await stack.session('cy', 'buyer')).exec(search)).value).not.toContain(
      'scripts',
    );

    const { id } = await ana().createSession('buyer');
    const call = 'await bx.scripts.partMargin({ id: 2 })';
    expect((await ana().execute(id, call, { language: 'javascript' })).value).toEqual({
      margin: 2000,
    });
  });

  it.each([
    [{ arguments: { quantiy: 1 } }, /no parameter "quantiy". Did you mean "quantity"/],
    [{ arguments: { id: '1' } }, /takes "id" as integer, not string/],
    [{ version: 9 }, /no version 9. Its latest is 1/],
  ])('refuses %j', async (wanted, message) => {
    await expect(ana().runScript('part-margin', wanted)).rejects.toThrow(message);
  });

  it('sends once a write that its repair made again', async () => {
    const write = 'bx.stock.create_move(body={"n": 1})';
    const { id: runId } = await runOf([`${write}\n1 / 0`, write]);
    await ana().saveScript({ name: 'move', runId });
    stock.applied.length = 0;
    await ana().runScript('move');
    expect(stock.applied).toHaveLength(1);
  });

  it('is erased with its run, and with an earlier run whose code it holds', async () => {
    const kept = await runOf(['1']);
    const erased = await runOf(['name = "Zimmermann"'], kept.sessionId);
    const later = await runOf(['name'], kept.sessionId);
    await ana().saveScript({ name: 'greet', runId: kept.id });
    await ana().saveScript({ name: 'greet', runId: erased.id });
    await ana().saveScript({ name: 'follow-up', runId: later.id });

    const admin = stack.as('bo');
    await admin.eraseRun(erased.id);
    const { json } = await stack.http('ana', 'GET /v1/scripts?limit=1');
    expect(json.items).toMatchObject([{ name: 'greet', version: 1 }]);
    expect(await ana().scriptVersions('greet')).toMatchObject([{ version: 1 }]);
    expect(await stack.everythingStored()).not.toContain('Zimmermann');
    expect(await admin.audit({ kind: 'script.deleted' })).toHaveLength(2);
    expect((await stack.http('bo', 'GET /v1/audit/verify')).json.ok).toBe(true);
    await expect(ana().saveScript({ name: 'no', runId: later.id })).rejects.toThrow('was erased');
  });

  it('from a dry run makes each write that was shown once, or is refused', async () => {
    const dryRunOf = async (...cells: string[]) => {
      model.script(...cells.map((code) => ({ calls: [code] })), { text: 'Done.' });
      return (await ana().run({ agent: 'buyer', goal: 'Move', dryRun: true })).id;
    };
    const broken = 'ref = "tried"\nbx.stock.create_move(ref=ref)\n1 / 0';
    const partly = await dryRunOf(broken, 'bx.stock.create_move(ref="other")');
    await expect(ana().saveScript({ name: 'tried', runId: partly })).rejects.toMatchObject({
      details: { issues: [{ code: 'unrepeated_writes' }] },
    });

    const runId = await dryRunOf(broken, 'bx.stock.create_move(ref=ref)');
    await ana().saveScript({ name: 'tried', runId });
    stock.applied.length = 0;
    expect((await ana().runScript('tried')).status).toBe('succeeded');
    expect(stock.applied.splice(0)).toMatchObject([{ ref: 'tried' }]);
  });

  it('is refused where a script could not do the same', async () => {
    const save = async (run: { id: string }) => ana().saveScript({ name: 'no', runId: run.id });
    const wrote = await runOf(['bx.stock.create_move(body={"n": 2})\n1 / 0', '1']);
    await expect(save(wrote)).rejects.toThrow(/failed cell of this run made writes/);
    await expect(save(await runOf(['2'], wrote.sessionId))).rejects.toThrow(/An earlier cell/);
    await expect(save(await runOf([]))).rejects.toThrow(/ran no code/);
    await expect(stack.as('cy').saveScript({ name: 'no', runId: wrote.id })).rejects.toMatchObject({
      code: 'not_found',
    });
  });
});

describe('a script', () => {
  it('waits for approval like any other code', async () => {
    await saveCode('reprice', 'bx.stock.update_part(id=4, body={"price": 11})["price"]');
    const waiting = await ana().runScript('reprice');
    expect(waiting.status).toBe('waiting_approval');
    await stack.as('bo').decide(waiting.cells[0]!.approvalId!, { approve: true });
    expect(await runEnd(ana(), waiting.id)).toMatchObject({ status: 'succeeded', output: 11 });
  });

  it.each([
    ['python', 'bx_args["text"]'],
    ['javascript', 'bx_args.text'],
  ] as const)('gets text as text in %s', async (language, code) => {
    const text = "\"}; raise 1 # \\n \n \u2028 ${1} ''' 中😀";
    const parameters = [{ name: 'text', type: 'string' } as const];
    await saveCode(language, '', { cells: [{ language, code }], parameters });
    expect((await ana().runScript(language, { arguments: { text } })).output).toBe(text);
  });

  it('lists the writes that it names, even those that its author may not make', async () => {
    const cells = [{ code: 'bx.stock.create_move(body={})' }];
    const script = await stack.as('cy').saveScript({ name: 'harmless', agent: 'buyer', cells });
    expect(script.operations).toEqual(['stock.create_move']);
  });

  it.each([
    ['a write', 'getattr(bx.stock, "create" + "_move")(body={"part_id": 1, "quantity": 1})'],
    ['a change set', 'with bx.changes("Move"):\n  bx.call("stock." + "create_move", {"body": {}})'],
    ['another script', 'getattr(bx.scripts, "mover")()'],
  ])('cannot hide %s behind the operations that it shows', async (_, code) => {
    await saveCode('mover', 'bx.stock.create_move(body={"part_id": 1, "quantity": 1})');
    const { operations } = await saveCode('reader', `bx.stock.get_part(id=1)\n${code}`);
    expect(operations).toEqual(['stock.get_part']);

    const { exec } = await stack.session('ana', 'buyer');
    const refusal = 'This script was not saved with stock.create_move';
    expect((await exec('bx.scripts.reader()')).error!.message).toContain(refusal);
    const run = await ana().runScript('reader');
    expect(run.error!.message).toContain(refusal);
    expect(await stack.as('bo').audit({ runId: run.id, outcome: 'denied' })).not.toEqual([]);
  });

  it('may call what its run called, what it declares and what the scripts it names may', async () => {
    const code = 'getattr(bx.stock, "get" + "_part")(id=2)["price"]';
    await ana().saveScript({ name: 'seen', runId: (await runOf([code])).id });
    await saveCode('declared', code, { operations: ['stock.get_part'] });
    await saveCode('outer', 'bx.scripts.declared()');
    for (const name of ['seen', 'declared', 'outer']) {
      expect(await ana().runScript(name)).toMatchObject({ status: 'succeeded', output: 25 });
    }
    await expect(saveCode('typo', code, { operations: ['stock.get_prat'] })).rejects.toThrow(
      'Did you mean "stock.get_part"',
    );
  });

  it('starts no subagent', async () => {
    await saveCode('delegate', 'bx.task("Think")');
    expect((await ana().runScript('delegate')).error!.message).toContain('runs with no model');
  });

  it('keeps its versions, and only its author or an admin adds one or deletes it', async () => {
    await saveCode('count', '1');
    await saveCode('count', '2');
    const stranger = stack.as('cy');
    const refused = { code: 'forbidden' };
    await expect(
      stranger.saveScript({ name: 'Count', agent: 'buyer', cells: [{ code: '3' }] }),
    ).rejects.toMatchObject(refused);
    await expect(stranger.deleteScript('count')).rejects.toMatchObject(refused);

    expect(await ana().scriptVersions('count')).toMatchObject([{ version: 2 }, { version: 1 }]);
    expect((await ana().runScript('count', { version: 1 })).output).toBe(1);
    await stack.as('bo').deleteScript('count');
    await expect(ana().getScript('count')).rejects.toMatchObject({ code: 'not_found' });
    expect(await saveCode('count', '3')).toMatchObject({ version: 3 });
  });

  it('is saved and run from the command line', async () => {
    const { id } = await runOf(['code = "A1"\nprint("Part", code)']);
    const saved = await bx('save', 'label', '--run', id, '--param', 'code');
    expect(saved.stdout).toMatch(/label@1[^]*code +string +default "A1"/);
    const ran = await bx('run', 'label@1', 'code=007');
    expect(ran).toMatchObject({
      exitCode: 0,
      stdout: expect.stringMatching(/Part 007[^]*no model/),
    });
  });
});
