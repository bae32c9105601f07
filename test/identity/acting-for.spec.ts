import { beforeAll, describe, expect, it } from '@jest/globals';
import { eventually } from '../support/eventually.js';
import { startModelServer } from '../support/model-server.js';
import { keysFor, secretOf, Stack } from '../support/stack.js';
import { stockSystem } from '../support/stock-system.js';

let stack: Stack;
let stock: Awaited<ReturnType<typeof stockSystem>>;

beforeAll(async () => {
  // Runs the goal as code, and answers with what that printed.
  const model = await startModelServer((messages) => {
    const last = messages.at(-1)!;
    if (last.role === 'tool') return { text: /<<(.*)>>/.exec(last.content)?.[1] ?? 'failed' };
    return { calls: [/CODE (.*)/.exec(last.content)![1]!] };
  });
  stock = await stockSystem();
  stock.applied.push({ id: 1, plant: 'A', cost: 7 }, { id: 2, plant: 'B', cost: 8 });
  const person = (subject: string, plant: string) => ({
    ...{ subject, secret: secretOf(subject) },
    ...{ roles: ['clerk', 'approver'], attributes: { plant } },
  });
  const acme = {
    keys: [
      ...keysFor({ app: ['assistant'], root: ['admin'], plain: ['clerk'] }),
      ...[person('ana', 'A'), person('bo', 'B'), person('cy', 'A')],
    ],
    connectors: { stock: { ...stock.connector, auth: { type: 'jwt' } } },
    roles: {
      assistant: { read: ['stock.*'], writeUnattended: ['stock.*'], actFor: ['*'] },
      clerk: {
        read: ['stock.*'],
        write: ['stock.update_part'],
        mask: { cost: 'redact' },
        rows: [
          {
            operations: ['stock.list_moves'],
            where: 'plant == user.plant',
            unrelated: ['stock.*_part'],
          },
        ],
      },
    },
    agents: { buyer: {} },
  };
  stack = await Stack.start({
    models: { default: { baseUrl: model.url, model: 'scripted' } },
    tenants: { acme },
  });
});

const MOVES = `print("<" * 2 + str([(m["plant"], m["cost"] == 7) for m in bx.stock.list_moves()]) + ">>")`;
const run = (code: string, more: object, subject = 'app') =>
  stack.http(subject, 'POST /v1/runs', { agent: 'buyer', goal: `CODE ${code}`, ...more });
const sessionFor = async (onBehalfOf: string) =>
  (await stack.http('app', 'POST /v1/sessions', { agent: 'buyer', onBehalfOf })).json.id as string;

describe('onBehalfOf', () => {
  it("holds a run, its subagent and its follow-up to the person's rights, and names both", async () => {
    const task = `print("<" * 2 + bx.task(${JSON.stringify(`CODE ${MOVES}`)}) + ">" * 2)`;
    const first = (await run(task, { onBehalfOf: 'ana' })).json;
    expect(first).toMatchObject({ subject: 'app', onBehalfOf: 'ana', answer: "[('A', False)]" });
    const { sessionId } = first;
    expect((await run(MOVES, { sessionId })).json).toMatchObject({
      onBehalfOf: 'ana',
      answer: "[('A', False)]",
    });
    const fork = (await stack.http('app', `POST /v1/sessions/${sessionId}/fork`, {})).json;
    expect((await stack.as('app').execute(fork.id, MOVES)).stdout).toContain("[('A', False)]");

    const { items } = (await stack.http('root', 'GET /v1/audit?onBehalfOf=ana&limit=200')).json;
    const kinds = new Set(items.map(({ kind }: { kind: string }) => kind));
    expect([...kinds]).toEqual(expect.arrayContaining(['run.started', 'cell.started', 'call']));
    for (const record of items) {
      expect(record).toMatchObject({ subject: 'app', detail: { onBehalfOf: 'ana' } });
    }
    const claims = stock.requests.at(-1)!.headers.authorization!.split('.')[1]!;
    expect(JSON.parse(Buffer.from(claims, 'base64url').toString())).toMatchObject({
      sub: 'ana',
      act: { sub: 'app' },
    });
  });

  it('runs a script for the person', async () => {
    await stack.http('app', 'POST /v1/scripts', {
      name: 'moves',
      agent: 'buyer',
      cells: [{ code: MOVES }],
    });
    const { json } = await stack.http('app', 'POST /v1/scripts/moves/runs', { onBehalfOf: 'bo' });
    expect(json.answer).toBe("<<[('B', False)]>>");
  });

  it('lets neither of the two approve', async () => {
    const code = 'bx.stock.update_part(id=1, body={"price": 11})';
    const { approvalId } = await stack.as('app').execute(await sessionFor('ana'), code);
    const decide = (subject: string) =>
      stack.http(subject, `POST /v1/approvals/${approvalId}/decision`, { approve: false });
    expect((await decide('ana')).json.detail).toContain('It was made on behalf of ana.');
    expect((await decide('app')).status).toBe(403);
    expect((await decide('bo')).json).toMatchObject({ status: 'rejected', onBehalfOf: 'ana' });
  });

  it('undoes a write for the same person, and so not unattended', async () => {
    const code = 'bx.stock.update_part(id=3, body={"price": 12})';
    const cell = await stack.as('app').execute(await sessionFor('ana'), code);
    await stack.as('bo').decide(cell.approvalId!, { approve: true });
    await eventually(async () => (await stack.as('app').getCell(cell.id)).status === 'succeeded');
    const { approvalId } = (await stack.http('app', `POST /v1/cells/${cell.id}/undo`, {})).json;
    const { json } = await stack.http('bo', `GET /v1/approvals/${approvalId}`);
    expect(json).toMatchObject({ status: 'pending', onBehalfOf: 'ana' });
  });

  it('refuses those without the right, an unknown person and a change of person', async () => {
    const sessionId = await sessionFor('ana');
    const answers = [
      await run('1', { onBehalfOf: 'ana' }, 'plain'),
      await run('1', { onBehalfOf: 'nobody' }, 'root'),
      await run('1', { onBehalfOf: 'nobody' }),
      await run('1', { onBehalfOf: 'bo', sessionId }),
      await run('1', { onBehalfOf: '' }),
    ];
    expect(answers.map(({ status }) => status)).toEqual([403, 403, 400, 400, 400]);
    for (const { json } of answers) expect(json.detail).toContain('onBehalfOf');
  });

  it('stops at the next read when the person is revoked', async () => {
    const seen = stock.requests.length;
    const code = 'while True: bx.stock.get_part(id=2)';
    const sessionId = await sessionFor('cy');
    const ending = stack.as('app').execute(sessionId, code);
    await eventually(() => stock.requests.length > seen);
    const { items } = (await stack.http('root', 'GET /v1/keys')).json;
    const { id } = items.find(({ subject }: { subject: string }) => subject === 'cy');
    await stack.http('root', `DELETE /v1/keys/${id}`);
    expect((await ending).error?.code).toMatch(/denied|cancelled/);
    const later = await stack.sql(
      `SELECT FROM audit_records WHERE session_id = $1 AND kind = 'call' AND outcome = 'ok'
         AND seq > (SELECT seq + 1 FROM audit_records WHERE kind = 'key.revoked')`,
      [sessionId],
    );
    expect(later).toEqual([]);
    expect((await run('1', { onBehalfOf: 'cy' })).status).toBe(400);
  });
});
