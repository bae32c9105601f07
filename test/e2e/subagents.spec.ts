import { setTimeout as sleep } from 'node:timers/promises';
import { type AuditRecord, type CallSummary, type Cell, hasEnded, type Run } from '@bx/contract';
import { beforeAll, describe, expect, it } from '@jest/globals';
import { Cluster } from '../chaos/cluster.js';
import { eventually } from '../support/eventually.js';
import { type Message, type Reply, startModelServer } from '../support/model-server.js';
import { keysFor } from '../support/stack.js';
import { stockSystem } from '../support/stock-system.js';

/** `npm run fan-out` sets this to 200. */
const FAN_OUT = Number(process.env.BX_FAN_OUT ?? 16);
const THEN = '\n# then\n';

let cluster: Cluster;
let model: Awaited<ReturnType<typeof startModelServer>>;
let stock: Awaited<ReturnType<typeof stockSystem>>;

function goalIn(messages: Message[]) {
  return messages[1]!.content.split(/\n\n(?:Your final reply|Note: Today is)/)[0]!;
}

/** The stand-in says what a goal tells it to, or runs the goal as code and repeats a line of output. */
function obey(messages: Message[]): Reply {
  const goal = goalIn(messages);
  if (goal === 'hang') return { pause: new Promise(() => undefined) };
  if (goal.startsWith('slowly ')) return { text: goal.slice(7), pause: sleep(2500) };
  if (goal.startsWith('say ')) return { text: goal.slice(4), usage: [1000, 10] };
  const outputs = messages.filter(({ role }) => role === 'tool');
  const code = goal.split(THEN)[outputs.length];
  if (code) return { calls: [code] };
  return {
    text: outputs
      .at(-1)!
      .content.replace(/^[^]*?^Output.*\n(\| )?/m, '')
      .split('\n')[0],
  };
}

const api = async <T>(route: string, body?: object, subject = 'ana') =>
  (await cluster.request(subject, route, body)).json as T;
const run = (agent: string, goal: string, more = {}) =>
  api<Run>('POST /v1/runs', { agent, goal, ...more });
const start = (agent: string, goal: string) =>
  api<Run>('POST /v1/runs?wait=false', { agent, goal });
const getRun = (id: string) => api<Run>(`GET /v1/runs/${id}`);
const once = (id: string, holds: (run: Run) => unknown) =>
  eventually(async () => {
    const current = await getRun(id);
    return holds(current) ? current : undefined;
  });
const ended = (id: string) => once(id, ({ status }) => hasEnded(status));

async function exec(agent: string, code: string, language = 'python') {
  const { id } = await api<{ id: string }>('POST /v1/sessions', { agent });
  return api<Cell>(`POST /v1/sessions/${id}/cells`, { code, language });
}

/** Python that hands a goal to a subagent and prints its answer. */
const handOver = (goal: string, agent: string) =>
  `print(bx.task(${JSON.stringify(goal)}, agent="${agent}"))`;
const timesAsked = (goal: string) =>
  model.requests.filter(({ messages }) => goalIn(messages) === goal).length;

beforeAll(async () => {
  [model, stock] = await Promise.all([startModelServer(obey), stockSystem()]);
  const clerk = {
    read: ['stock.*'],
    write: ['stock.update_part'],
    writeUnattended: ['stock.create_move'],
  };
  const acme = {
    keys: keysFor({ ana: ['clerk'], bo: ['admin'] }),
    connectors: { stock: { ...stock.connector, idempotencyHeader: 'Idempotency-Key' } },
    roles: { clerk },
    agents: {
      lead: { limits: { maxResultChars: 100_000, runTimeMs: 1_800_000 } },
      helper: {},
      narrow: { allow: ['stock.list_moves'] },
      alone: { subagents: false },
      picky: { subagents: ['helper'] },
      bounded: { subagents: { maxDepth: 1, maxTasks: 3, maxConcurrent: 2 } },
      frugal: { subagents: { maxTokens: 1500, maxConcurrent: 1 } },
      impatient: { subagents: { holdMs: 0 } },
      patient: { subagents: { holdMs: 600_000 } },
    },
  };
  const models = { default: { baseUrl: model.url, model: 'stand-in' } };
  cluster = await Cluster.start({ sandbox: { concurrency: 4 }, models, tenants: { acme } }, 1);
});

describe('a subagent', () => {
  it('answers from a session of its own, and the run and the audit log link the two', async () => {
    const parent = await run('lead', `x = 1\n${handOver('print("x" in dir())', 'helper')}`);
    expect(parent).toMatchObject({ answer: 'False', children: [{ agent: 'helper' }] });

    const child = await getRun(parent.children[0]!.id);
    const cellId = parent.cells[0]!.id;
    expect(child).toMatchObject({ subject: 'ana', parent: { runId: parent.id, cellId } });
    const audit = async (query: string) =>
      (await api<{ items: AuditRecord[] }>(`GET /v1/audit?${query}`, undefined, 'bo')).items;
    const records = await audit(`runId=${parent.id}`);
    expect(records.filter(({ operation }) => operation === 'task.run')).toMatchObject([
      { kind: 'task.started', cellId, detail: { childRunId: child.id } },
      { kind: 'call', outcome: 'ok', payload: { result: 'False' } },
    ]);
    expect(await audit(`runId=${child.id}&kind=run.started`)).toMatchObject([
      { detail: { parentRunId: parent.id, parentCellId: cellId } },
    ]);

    const listed = async (query: string) =>
      (await api<{ items: Run[] }>(`GET /v1/runs?${query}`)).items.map(({ id }) => id);
    expect(await listed('')).toEqual([parent.id]);
    expect(await listed(`parentRunId=${parent.id}`)).toEqual([child.id]);
  });

  it("gives JavaScript in LangChain's style a value that fits its schema", async () => {
    const code = `const responseSchema = { type: 'array', items: { type: 'boolean' } };
      const ask = (said) => task({ description: 'say ' + said, subagentType: 'general-purpose', responseSchema });
      await Promise.all([ask('[true]'), ask('"no"').catch((error) => error.message)])`;
    expect((await exec('lead', code, 'javascript')).value).toEqual([
      [true],
      expect.stringMatching(/"lead" did not succeed \(answer_invalid\).*must be array/),
    ]);
  });

  it('may do no more than any agent above it, and writes nothing in a dry run', async () => {
    const read = handOver('bx.stock.get_part(id=1)', 'helper');
    expect((await run('narrow', handOver(read, 'helper'))).answer).toContain(
      'This agent may not use stock.get_part',
    );
    expect(model.requests.at(-4).messages[0].content).not.toContain('get_part');

    const write = handOver('bx.stock.create_move(body={"dry": True})', 'helper');
    expect((await run('lead', write, { dryRun: true })).status).toBe('succeeded');
    expect(model.requests.at(-2).messages.at(-1).content).toContain('This is a dry run');
    expect(stock.applied).toEqual([]);
  });

  it.each([
    ['alone', 'bx.task("say a")', 'denied', /may not start subagents/],
    ['picky', 'bx.task("say a", agent="lead")', 'denied', /Use one of: helper/],
    ['lead', 'bx.task("say a", agent="helpr")', 'unknown_agent', /Did you mean "helper"/],
    ['lead', 'bx.task(" ")', 'invalid_arguments', /description is empty/],
    ['lead', 'bx.task("say a", schema={"type": "x"})', 'invalid_arguments', /schema is not usable/],
    ['bounded', '[bx.task("say a") for _ in range(4)]', 'task_limit', /may start 3 tasks/],
    ['frugal', 'bx.task.map(["say a"] * 3)', expect.stringMatching(/^task_/), /their 1500 tokens/],
  ])('is refused to %s: %s', async (agent, code, errorCode, message) => {
    expect((await exec(agent, code)).error).toMatchObject({
      code: errorCode,
      message: expect.stringMatching(message),
    });
  });

  it("keeps to the root's depth", async () => {
    const { stdout } = await exec('bounded', handOver(handOver('say a', 'helper'), 'helper'));
    expect(stdout).toContain('may be nested 1 deep');
  });

  it('waits for its turn, and is cancelled with its parent', async () => {
    const { id } = await start('bounded', 'bx.task.map(["hang"] * 3)');
    const { children } = await once(id, (now) => now.children[2] && timesAsked('hang') === 2);
    expect(children.map(({ status }) => status)).toEqual(['running', 'running', 'queued']);

    await api(`POST /v1/runs/${id}/cancel`);
    await once(id, (now) => now.children.every(({ status }) => status === 'cancelled'));
    expect(timesAsked('hang')).toBe(2);
  });

  it('answers the same call in a repair, and only that once', async () => {
    const ask = handOver('say again', 'helper');
    const result = await run('lead', [`${ask}\n1 / 0`, ask, ask].join(THEN));
    expect(result.cells.map(({ stdout }) => stdout)).toEqual(Array(3).fill('again\n'));
    expect([result.children.length, timesAsked('say again')]).toEqual([2, 2]);
  });

  it('is not started again by a parent that was parked, whose clock had been read', async () => {
    const result = await run('impatient', 'import time\nbool(bx.task(f"slowly {time.time()}"))');
    expect(result).toMatchObject({ answer: 'True', children: [{ status: 'succeeded' }] });
    const starts = `GET /v1/audit?runId=${result.id}&kind=cell.started`;
    expect((await api<{ items: unknown[] }>(starts, undefined, 'bo')).items).toHaveLength(2);

    const calls = await api<{ items: CallSummary[] }>(`GET /v1/cells/${result.cells[0]!.id}/calls`);
    expect(calls.items).toMatchObject([{ operation: 'task.run' }]);
    expect(calls.items[0]!.durationMs).toBeGreaterThanOrEqual(2500);
  });

  it('makes its parent wait for a person with it', async () => {
    const write = 'print(bx.stock.update_part(id=3, body={"price": 12})["price"])';
    const waiting = await run('impatient', handOver(write, 'helper'));
    expect(waiting.status).toBe('waiting_approval');

    await api(
      `POST /v1/approvals/${waiting.cells[0]!.approvalId}/decision`,
      { approve: true },
      'bo',
    );
    expect(await ended(waiting.id)).toMatchObject({ status: 'succeeded', answer: '12' });
  });

  it('finds a worker when more parents wait than there are slots', async () => {
    const parents = [...Array(6).keys()].map((n) => run('patient', handOver(`${n} + 1`, 'helper')));
    const answers = (await Promise.all(parents)).map(({ answer }) => answer);
    expect(answers).toEqual(['1', '2', '3', '4', '5', '6']);
  });
});

it(
  `returns the answers of ${FAN_OUT} subagents on 4 slots, each computed once, though the worker is killed`,
  async () => {
    const numbers = [...Array(FAN_OUT).keys()];
    const goalOf = (n: number | string) => `bx.stock.create_move(body=dict(n=${n}))["n"] ** 2`;
    stock.applied.length = 0;
    const { id } = await start(
      'lead',
      `goals = [f'${goalOf('{n}')}' for n in range(${FAN_OUT})]
print([int(answer) for answer in bx.task.map(goals, agent="helper")])`,
    );

    await eventually(() => stock.applied.length >= FAN_OUT / 4);
    await cluster.kill('worker', 0);
    expect(stock.applied.length).toBeLessThan(FAN_OUT);
    await cluster.launch('worker', 0);
    while (!hasEnded((await getRun(id)).status)) await sleep(1000);

    const { answer, cells, children } = await getRun(id);
    expect(JSON.parse(answer!)).toEqual(numbers.map((n) => n ** 2));
    expect([cells.length, children.length]).toEqual([1, FAN_OUT]);
    expect(stock.applied.map(({ n }) => Number(n)).sort((a, b) => a - b)).toEqual(numbers);
    const goals = model.requests.map(({ messages }) => goalIn(messages));
    const turns = numbers.map((n) => goals.filter((goal) => goal === goalOf(n)).length);
    expect(turns).toEqual(numbers.map(() => 2));
    expect(cluster.casualties).toEqual([]);
  },
  120_000 + FAN_OUT * 3000,
);
