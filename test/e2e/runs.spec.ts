import type { RunEvent } from '@bx/contract';
import { beforeAll, describe, expect, it } from '@jest/globals';
import { demoErp } from '../support/demo-erp.js';
import { eventually } from '../support/eventually.js';
import {
  callIn,
  fenced,
  type Message,
  type Reply,
  startModelServer,
} from '../support/model-server.js';
import { keysFor, Stack } from '../support/stack.js';

let stack: Stack;
let config: { models: Record<string, object>; tenants: object };
let model: Awaited<ReturnType<typeof startModelServer>>;

const never = new Promise(() => undefined);

function run(agent: string, replies: Reply[], sessionId?: string) {
  model.script(...replies);
  return stack.as('ana').run({ agent, goal: 'Count the pending orders', sessionId });
}

function start(agent: string, replies: Reply[]) {
  model.script(...replies);
  return stack.as('ana').run({ agent, goal: 'Count' }, { wait: false });
}

beforeAll(async () => {
  model = await startModelServer();
  const server = { baseUrl: model.url, model: 'stand-in' };
  config = {
    models: {
      default: server,
      anthropic: { ...server, provider: 'anthropic' },
      fence: { ...server, actions: 'fence', coaching: true },
      small: { ...server, contextTokens: 6000, maxOutputTokens: 500 },
    },
    tenants: {
      acme: {
        keys: keysFor({ ana: ['analyst'], bo: ['auditor'] }),
        connectors: { erp: (await demoErp()).connector },
        roles: { analyst: { read: ['erp.get_order*'], mask: { phone: 'partial' } } },
        agents: {
          openai: { instructions: 'Status 1 and 2 mean open.', limits: { timeoutMs: 60_000 } },
          anthropic: { model: 'anthropic' },
          fence: { model: 'fence' },
          small: { model: 'small', state: 'turn' },
          custom: { languages: ['javascript'], toolName: 'eval', systemPrompt: 'Be exact.' },
          perTurn: { state: 'turn' },
          twoSteps: { limits: { maxSteps: 2 } },
          fewTokens: { limits: { maxTokens: 100 } },
          brief: { limits: { runTimeMs: 1500 } },
        },
      },
    },
  };
  stack = await Stack.start(config);
});

describe.each(['openai', 'anthropic', 'fence'])('a run through %s', (agent) => {
  const act = (code: string, text = ''): Reply =>
    agent === 'fence' ? { text: `${text}\n${fenced(code)}` } : { text, calls: [code] };

  it('plans, runs code, repairs it and answers', async () => {
    const result = await run(agent, [
      {
        ...act(
          'df = bx.erp.get_orders.frame(status="pending")\ndf["margin"]',
          'I will fetch, then count.',
        ),
        usage: [900, 30],
      },
      {
        ...act('print(len(df[df["margin_rate"] < 2]) == len(df))', 'The column has another name.'),
        usage: [1000, 20],
      },
      { text: 'All of them.', usage: [1100, 5] },
    ]);

    expect(result).toMatchObject({
      status: 'succeeded',
      plan: 'I will fetch, then count.',
      answer: 'All of them.',
      steps: 3,
      warnings: [],
      usage: { inputTokens: 3000, outputTokens: 55 },
      cells: [{ status: 'failed' }, { status: 'succeeded', stdout: 'True\n' }],
    });
    expect(model.told(1)).toContain("Did you mean 'margin_rate' instead of 'margin'?");
    expect(model.told(2)).toContain('True');
  });

  it('lets a follow-up goal use the variables and the conversation', async () => {
    const first = await run(agent, [act('count = 41'), { text: 'It is forty-one.' }]);
    const second = await run(agent, [act('count + 1'), { text: '42' }], first.sessionId);

    expect(second).toMatchObject({ sessionId: first.sessionId, cells: [{ value: 42 }] });
    expect(JSON.stringify(model.requests[0].messages)).toMatch(
      /count = 41.*It is forty-one\..*Count the pending/,
    );
  });
});

describe('the loop', () => {
  it("shows the model its agent's instructions and only what the caller may use", async () => {
    await run('openai', [{ text: 'Hello.' }]);
    const system = model.requests[0].messages[0].content;
    expect(system).toMatch(
      /bx.erp.get_order\(id=...\)\n.*id is int.*\n {2}Returns \{order_id: int/,
    );
    expect(system).toContain('Status 1 and 2 mean open.');
    expect(system).toContain('These fields arrive masked: phone.');
    expect(system).not.toContain('get_suppliers');
  });

  it('gives the model the head and tail of long output, and the size left out', async () => {
    await run('openai', [
      { calls: ['for i in range(500000): print("row", i)'] },
      { text: 'Done.' },
    ]);
    const [, head, missing, tail] =
      /^Output:\n(row 0\n.*)\n\[… (\d+) bytes cut …\]\n(.*row 499999)$/s.exec(model.told(1))!;
    expect(model.told(1).length).toBeLessThanOrEqual(4000);
    expect(head!.length + Number(missing) + tail!.length).toBe(5_388_890);
  });

  it('stops after three repairs in a row', async () => {
    const result = await run('fence', Array(9).fill({ text: fenced('1 / 0') }));
    expect(result).toMatchObject({ status: 'failed', steps: 4, error: { code: 'repair_limit' } });
    expect(result.error!.message).toContain('ZeroDivisionError');
    expect(model.told(1)).not.toContain('same error as before');
    expect(model.told(2)).toContain('same error as before');
  });

  it.each([
    ['pd.DataFrame({"a": [1]})["margin_rate"]', '"margin_rate" is a field in the rows of'],
    ['pd.DataFrame({"a": [1]})[["a", "amount"]]', '"amount" is a field in the rows of'],
    ['pd.DataFrame({"a": [1]}).groupby("a")["amount"]', '"amount" is a field in the rows of'],
  ])('says which operation has the name that %j lacks', async (code, advice) => {
    await run('openai', [{ calls: [`import pandas as pd\n${code}`] }, { text: 'Done.' }]);
    expect(model.told(1)).toContain(`Hint: ${advice} bx.erp.get_orders.frame().`);
  });

  it('gives a merge that brings a missing field into the table', async () => {
    const table = 'import pandas as pd\nmine = pd.DataFrame({"order_id": [4711], "status": ["x"]})';
    const use = 'print(*mine[["status", "amount"]].iloc[0])';
    const { sessionId } = await run('fence', [
      { text: fenced(`${table}\n${use}`) },
      { text: 'Done.' },
    ]);
    const [, merge] = /first write: (.*)/.exec(model.told(1))!;
    const { stdout } = await stack.as('ana').execute(sessionId, `${merge}\n${use}`);
    expect(stdout).toBe('x 1559.57\n');
  });

  it.each([
    ['bx.erp.get_order(id=1, days=3)', 'To get them all, write bx.erp.get_orders.frame() instead'],
    ['bx.erp.get_order.frame()', 'To get them all, write bx.erp.get_orders.frame() instead'],
    ['a = bx.erp.get_orders(days=3).frame()', 'Write: a = bx.erp.get_orders.frame(days=3)'],
  ])('gives the call that %j was meant to be', async (code, advice) => {
    await run('fence', [{ text: fenced(code) }, { text: 'Done.' }]);
    expect(model.told(1)).toContain(advice);
  });

  it('asks whether an id that is not found is of the right kind', async () => {
    await run('fence', [{ text: fenced('bx.erp.get_order(id=99999999)') }, { text: 'Done.' }]);
    expect(model.told(1)).toMatch(/HTTP 404[^]*Hint: Is that id one of this kind of record/);
  });

  it('tells a coached model which of its operations have the fields in the goal', async () => {
    const goal = 'Total the amount for each warehouse';
    const told = async (agent: string) => {
      model.script({ text: 'Done.' });
      await stack.as('ana').run({ agent, goal });
      return model.told(0).replace(/\n\nNote: Today is [\d-]+\.$/, '');
    };
    expect(await told('fence')).toBe(
      `${goal}\n\n(Fields that may help: amount in bx.erp.get_orders.frame() or bx.erp.get_order(id=...).)`,
    );
    expect(model.requests[0].messages[0].content).toContain('bx.library');
    expect(await told('openai')).toBe(goal);
    expect(model.requests[0].messages[0].content).not.toContain('bx.library');
  });

  it('points to no operation that the caller may not use', async () => {
    await run('openai', [{ calls: ['{}["on_hand"]'] }, { text: 'Done.' }]);
    expect(model.told(1)).toContain('KeyError');
    expect(model.told(1)).not.toContain('query_inventory');
  });

  it('does not urge the model to get round a refusal', async () => {
    const refused = { text: fenced('bx.erp.get_suppliers()') };
    const { cells } = await run('fence', [refused, refused, { text: 'I may not.' }]);
    expect(cells[1]!.error!.code).toBe('denied');
    expect(model.told(2)).not.toMatch(/another way|corrected code/);
  });

  it('counts repairs afresh after a success', async () => {
    const failures = Array(3).fill({ calls: ['1 / 0'] });
    const result = await run('openai', [
      ...failures,
      { calls: ['1'] },
      ...failures,
      { text: 'Done.' },
    ]);
    expect(result).toMatchObject({ status: 'succeeded', steps: 8 });
  });

  it.each([
    ['twoSteps', { calls: ['1'] }, 'step_limit'],
    ['fewTokens', { calls: ['1'], usage: [95, 10] }, 'token_limit'],
    ['fewTokens', { calls: ['1'], usage: null }, 'token_limit'],
    ['brief', { pause: never }, 'time_limit'],
    ['brief', { calls: ['import time; time.sleep(600)'] }, 'time_limit'],
  ])('keeps to the budget of %s with %j', async (agent, reply, code) => {
    expect(await run(agent, Array(5).fill(reply))).toMatchObject({
      status: 'failed',
      error: { code },
    });
  });

  it('starts each goal with no variables under state: turn', async () => {
    const first = await run('perTurn', [{ calls: ['x = 1', 'x'] }, { text: 'One.' }]);
    const second = await run('perTurn', [{ calls: ['x'] }, { text: 'Gone.' }], first.sessionId);
    expect([first.cells[1]!.value, second.cells[0]!.status]).toEqual([1, 'failed']);
  });

  it('links run, cell and call in the audit log', async () => {
    const result = await run('openai', [
      { calls: ['print(bx.erp.get_order(id=5)["order_id"])'] },
      { text: 'Five.' },
    ]);
    const cellId = result.cells[0]!.id;
    expect(await stack.as('bo').audit({ runId: result.id })).toMatchObject([
      { kind: 'run.started', subject: 'ana', payload: { goal: 'Count the pending orders' } },
      { kind: 'model.request', payload: { messages: [{ role: 'user' }] } },
      { kind: 'model.reply', payload: { toolCalls: [{ name: 'execute_code' }] } },
      { kind: 'cell.started', cellId, payload: { code: result.cells[0]!.code } },
      { kind: 'call', cellId, operation: 'erp.get_order' },
      { kind: 'cell.finished', cellId, payload: { stdout: '5\n' } },
      { kind: 'model.request' },
      { kind: 'model.reply' },
      { kind: 'run.finished', outcome: 'succeeded', payload: { answer: 'Five.' } },
    ]);
  });
});

describe('languages', () => {
  const [python, javascript] = ['bx.shared["n"] = 6', 'bx.shared.n * 7'];

  it.each([
    ['openai', { calls: [python, callIn('javascript', javascript)] }],
    ['fence', { text: `${fenced(python)}\n\`\`\`js\n${javascript}\n\`\`\`` }],
  ])('are chosen for each cell through %s', async (agent, reply) => {
    expect((await run(agent, [reply, { text: 'Done.' }])).cells).toMatchObject([
      { language: 'python' },
      { language: 'javascript', value: 42 },
    ]);
  });

  it("are the agent's own, as are the tool's name and the prompt", async () => {
    const replies = [
      { calls: [callIn('python', '1')] },
      { calls: ['[1].length'] },
      { text: 'One.' },
    ];
    expect((await run('custom', replies)).cells).toMatchObject([{ language: 'javascript' }]);
    expect(model.told(1)).toContain('The language must be one of: javascript, typescript.');
    expect(model.requests[0]).toMatchObject({
      tools: [{ function: { name: 'eval' } }, { function: { name: 'ask_user' } }],
    });
    expect(model.requests[0].messages[0].content).toBe('Be exact.');
  });
});

describe('an answer', () => {
  const answerSchema = { type: 'object', properties: { n: { type: 'integer' } }, required: ['n'] };
  const ask = (replies: Reply[], more = {}) => {
    model.script(...replies);
    return stack.as('ana').run({ agent: 'openai', goal: 'Sum 90 days', ...more });
  };

  it('has each figure traced, after one in no output is sent back to be computed', async () => {
    const said = { text: 'In 90 days: $1,234.57, or 12.5%.' };
    const result = await ask([{ calls: ['1234.5678'] }, said, { calls: ['1 / 8'] }, said]);
    expect(model.told(2)).toContain('nor in the goal: 12.5%. Copy each figure exactly');
    expect(result).toMatchObject({
      warnings: [],
      figures: [
        { text: '90', start: 3, end: 5, source: 'goal' },
        { text: '1,234.57', source: 'cell', cellId: result.cells[0]!.id, sourceText: '1234.5678' },
        { text: '12.5%', source: 'cell', cellId: result.cells[1]!.id },
      ],
    });
  });

  it.each([
    ['is said again', [{ text: 'It is 4,200.' }]],
    ['the model then fails', []],
  ])('is flagged when a figure that only code held %s', async (_what, second) => {
    const result = await ask([{ calls: ['4200 / 0'] }, { text: 'It is 4,200.' }, ...second]);
    expect(model.requests).toHaveLength(3);
    expect(result).toMatchObject({ answer: 'It is 4,200.', figures: [{ source: 'untraced' }] });
    expect(result.warnings.at(-1)).toContain('4,200');
  });

  it('is sent back until it fits its schema', async () => {
    const replies = [{ text: '{"n": "90"}' }, { text: '```json\n{"n": 90}\n```' }];
    expect(await ask(replies, { answerSchema })).toMatchObject({ output: { n: 90 } });
    expect(model.told(0)).toContain(JSON.stringify(answerSchema));
    expect(model.told(1)).toContain('/n must be integer');

    const gaveUp = await ask(Array(9).fill({ text: 'Many.' }), { answerSchema });
    expect(gaveUp).toMatchObject({ status: 'failed', steps: 4, error: { code: 'answer_invalid' } });
    await expect(ask([], { answerSchema: { type: 'x' } })).rejects.toThrow(
      /answerSchema is not usable/,
    );
  });
});

describe('the model', () => {
  it("is told an upload's columns once, and only a summary of an artifact", async () => {
    const { id } = await stack.as('ana').createSession('openai');
    await stack.as('ana').uploadFile(id, '台账 "a".csv', Buffer.from('vendor,total\nAcme,1.5\n'));
    const code = `bx.save(bx.read_table('inputs/台账 "a".csv'), "out.csv")`;
    const result = await run('openai', [{ calls: [code] }, { text: 'Saved.' }], id);

    expect(model.told(0)).toMatch(/Uploaded files:[^]*vendor[^]*total/);
    expect(model.told(1)).toMatch(/Saved for the user: out.csv \(.+\)/);
    expect(JSON.stringify(model.requests)).not.toContain('Acme');
    expect(result).toMatchObject({ cells: [{ code }], artifacts: [{ name: 'out.csv' }] });
    await run('openai', [{ text: 'Yes.' }], id);
    expect(model.told(0)).not.toContain('Uploaded');
  });

  it.each([
    ['small', []],
    ['openai', [{ fail: { status: 400, body: { error: { message: 'prompt is too long' } } } }]],
    ['anthropic', [{ text: 'So', finish: 'model_context_window_exceeded' }]],
  ])('is shown a shortened conversation with the live variables (%s)', async (agent, refusal) => {
    const long = { calls: ['print("word " * 790)'] };
    const result = await run(agent, [
      { calls: ['total = 41'] },
      ...Array(5).fill(long),
      ...refusal,
      { calls: ['total + 1'] },
      { text: 'It is 42.' },
    ]);
    expect(result).toMatchObject({ answer: 'It is 42.', warnings: [] });
    expect(result.cells).toHaveLength(7);
    const messages = model.requests
      .at(-1)
      .messages.filter(({ role }: Message) => role !== 'system');
    expect(JSON.stringify(messages[0])).toMatch(
      /shortened.*current goal:\\nCount the pending.*Live python variables:\\ntotal: int/,
    );
    expect(JSON.stringify(messages).length).toBeLessThan(4 * 3950);
  });

  it('follows the config when it changes', async () => {
    const models = { ...config.models, default: { baseUrl: model.url, model: 'successor' } };
    expect(await stack.reconfigure({ ...config, models })).toBe('reloaded');
    await run('openai', [{ text: 'Hello.' }]);
    expect(model.requests[0].model).toBe('successor');
  });
});

describe('events', () => {
  it("carry a cell's output while it runs", async () => {
    const code = 'import time\nprint("early", flush=True)\ntime.sleep(600)';
    const { id } = await start('openai', [{ calls: [code] }]);
    const outputs: RunEvent[] = [];
    for await (const event of stack.as('ana').events(id)) {
      if (event.type === 'cell.output' && outputs.push(event)) await stack.as('ana').cancelRun(id);
    }
    expect(outputs[0]).toMatchObject({ step: 1, stream: 'stdout', offset: 0, text: 'early\n' });
  });

  it('stream the plan while the model is still writing, without its reasoning', async () => {
    const gate = Promise.withResolvers<void>();
    const { id } = await start('openai', [
      { text: '<think>Private.</think>First I count.', pause: gate.promise, calls: ['6 * 7'] },
      { text: 'It is 42.' },
    ]);
    const events: RunEvent[] = [];
    const said = (step: number) =>
      events.map((e) => (e.type === 'text' && e.step === step ? e.text : '')).join('');
    for await (const event of stack.as('ana').events(id)) {
      events.push(event);
      if (said(1) === 'First I count.') gate.resolve();
    }

    expect([said(1), said(2)]).toEqual(['First I count.', 'It is 42.']);
    expect(events.filter(({ type }) => type !== 'text')).toMatchObject([
      { type: 'run.started' },
      { type: 'plan', plan: 'First I count.' },
      { type: 'cell.started', code: '6 * 7' },
      { type: 'cell.finished', cell: { value: 42 } },
      { type: 'run.finished', run: { status: 'succeeded', answer: 'It is 42.' } },
    ]);
  });

  it('resume after Last-Event-ID', async () => {
    const { id } = await run('openai', [{ calls: ['1'] }, { text: 'One.' }]);
    const frames = async (headers = {}) =>
      (await stack.http('ana', `GET /v1/runs/${id}/events`, undefined, headers)).text.split('\n\n');
    const all = await frames();
    expect(all[0]).toMatch(/^id: 1\nevent: run.started\ndata: \{/);
    expect(await frames({ 'last-event-id': '2' })).toEqual(all.slice(2));
  });
});

describe('a cancel', () => {
  it('stops a run that waits for the model; until then its session is busy', async () => {
    const { id, sessionId } = await start('openai', [{ pause: never }]);
    await eventually(() => model.requests.length);
    await expect(
      stack.as('ana').run({ agent: 'openai', goal: 'More', sessionId }),
    ).rejects.toMatchObject({ code: 'session_busy' });
    expect(await stack.as('ana').cancelRun(id)).toMatchObject({ status: 'cancelled' });
  });

  it('stops a running cell, and leaves a conversation that can go on', async () => {
    const { id, sessionId } = await start('openai', [{ calls: ['while True: pass'] }]);
    await eventually(async () => (await stack.as('ana').getRun(id)).cells[0]?.status === 'running');
    expect(await stack.as('ana').cancelRun(id)).toMatchObject({
      status: 'cancelled',
      cells: [{ status: 'cancelled' }],
    });

    expect(await run('openai', [{ text: 'Yes.' }], sessionId)).toMatchObject({ answer: 'Yes.' });
    const roles = model.requests[0].messages.map(({ role }: { role: string }) => role);
    expect(roles).toEqual(['system', 'user', 'assistant', 'tool', 'user']);
  });
});
