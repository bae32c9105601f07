import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { PACKAGE_ROOT } from '@bx/config';
import { beforeAll, describe, expect, it } from '@jest/globals';
import { eventually } from '../support/eventually.js';
import { serve } from '../support/http-server.js';
import { startModelServer } from '../support/model-server.js';
import { keysFor, secretOf, Stack } from '../support/stack.js';
import { stockSystem } from '../support/stock-system.js';

const PYTHON = process.env.BX_PYTHON ?? 'python3';

let stack: Stack;
let stock: Awaited<ReturnType<typeof stockSystem>>;

beforeAll(async () => {
  stock = await stockSystem();
  stack = await Stack.start({
    tenants: {
      acme: {
        keys: keysFor({ ana: ['analyst'], bo: ['approver'] }),
        connectors: { stock: stock.connector },
        roles: {
          analyst: {
            read: ['stock.*'],
            write: ['stock.update_part'],
            writeUnattended: ['stock.create_move'],
          },
        },
        agents: { buyer: {} },
      },
    },
  });
});

function example(file: string, text: string, env = {}) {
  const program = file.endsWith('.py') ? PYTHON : process.execPath;
  return promisify(execFile)(program, [file, 'buyer', text], {
    cwd: join(PACKAGE_ROOT, 'examples/clients'),
    env: { BX_URL: stack.url, BX_API_KEY: secretOf('ana'), ...env },
  });
}

async function approveNext() {
  const { id } = await eventually(
    async () => (await stack.http('bo', 'GET /v1/approvals?status=pending')).json.items[0],
  );
  await stack.as('bo').decide(id, { approve: true });
}

describe('the examples', () => {
  it('give the AI SDK a tool that keeps variables and reports errors', async () => {
    const model = await startModelServer();
    model.script(
      { calls: ['part = bx.stock.get_part(id=1)\npart["colour"]'] },
      { calls: ['part["price"] * 4321'] },
      { text: 'That is the total.' },
    );
    const { stdout } = await example('ai-sdk.ts', 'What do they cost?', {
      BX_MODEL_URL: model.url,
      BX_MODEL: 'stand-in',
    });

    expect(model.requests[0].tools[0].function.description).toContain('stock.get_part(');
    expect(model.told(1)).toMatch(/Error \(runtime_error\).*colour/);
    expect(model.told(2)).toBe('43210');
    expect(stdout).toBe('That is the total.\n');
    expect((await stack.as('ana').sessionsPage()).items).toMatchObject([{ status: 'ended' }]);
  });

  it('give LangChain a tool that waits for approval', async () => {
    const code = 'bx.stock.update_part(id=2, body={"price": 12})["price"]';
    const [{ stdout }] = await Promise.all([example('langchain.ts', code), approveNext()]);
    expect(stdout).toBe('12\nWrite stock.update_part: applied\n');
    expect(stock.partAt(2).price).toBe(12);
  });

  it('write once from plain Python, though an answer is lost', async () => {
    let posts = 0;
    const lossy = await serve(async ({ method, url, headers, body }, response) => {
      const key = { 'idempotency-key': headers['idempotency-key'] };
      const answer = await stack.http(
        'ana',
        `${method} ${url.pathname}${url.search}`,
        body || undefined,
        key,
      );
      if (url.pathname.endsWith('/cells') && ++posts === 1) response.destroy();
      else response.writeHead(answer.status).end(answer.text);
    });
    const code = 'bx.stock.create_move(body={"note": "plain"})["note"]';
    const { stdout } = await example('run_code.py', code, { BX_URL: lossy.url });

    expect([posts, stdout]).toEqual([2, 'plain\n']);
    expect(stock.applied.filter(({ note }) => note === 'plain')).toHaveLength(1);
  });

  it('name a refusal in plain Python', async () => {
    await expect(example('run_code.py', '1', { BX_API_KEY: 'wrong' })).rejects.toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/^unauthorized: /),
    });
  });
});
