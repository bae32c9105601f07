import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { PACKAGE_ROOT } from '@bx/config';
import { beforeAll, describe, expect, it } from '@jest/globals';
import { approveNext } from '../support/approve-next.js';
import { lossyProxy } from '../support/lossy-proxy.js';
import { startModelServer } from '../support/model-server.js';
import { type Python, pythonWithClient } from '../support/python-client.js';
import { keysFor, secretOf, Stack } from '../support/stack.js';
import { stockSystem } from '../support/stock-system.js';

let python: Python;
let stack: Stack;
let stock: Awaited<ReturnType<typeof stockSystem>>;

beforeAll(async () => {
  [stock, python] = await Promise.all([stockSystem(), pythonWithClient()]);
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

function example(file: string, text: string, variables = {}) {
  const args = [join(PACKAGE_ROOT, 'examples/clients', file), 'buyer', text];
  const env = { BX_URL: stack.url, BX_API_KEY: secretOf('ana'), ...variables };
  if (file.endsWith('.py')) return python(args, env);
  return promisify(execFile)(process.execPath, args, { env });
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

  it('give LangGraph a tool that waits for approval', async () => {
    const model = await startModelServer();
    model.script(
      { calls: ['bx.stock.update_part(id=2, body={"price": 12})["price"]'] },
      { text: 'It is changed.' },
    );
    const [{ stdout }] = await Promise.all([
      example('langgraph.ts', 'Raise it.', { BX_MODEL_URL: model.url, BX_MODEL: 'stand-in' }),
      approveNext(stack.as('bo')),
    ]);
    expect(model.told(1)).toBe('12\nWrite stock.update_part: applied');
    expect(stdout).toBe('It is changed.\n');
    expect(stock.partAt(2).price).toBe(12);
  });

  it('write once from Python, though an answer is lost', async () => {
    const lossy = await lossyProxy(stack.url);
    const code = 'bx.stock.create_move(body={"note": "plain"})["note"]';
    const { stdout } = await example('run_code.py', code, { BX_URL: lossy.url });

    const posts = lossy.requests.filter(({ url }) => url.pathname.endsWith('/cells'));
    expect([posts.length, stdout]).toEqual([2, 'plain\n']);
    expect(stock.applied.filter(({ note }) => note === 'plain')).toHaveLength(1);
  });

  it('name a refusal in Python', async () => {
    await expect(example('run_code.py', '1', { BX_API_KEY: 'wrong' })).rejects.toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/^unauthorized: /),
    });
  });
});
