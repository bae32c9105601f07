import { beforeAll, describe, expect, it } from '@jest/globals';
import { deadUrl } from '../support/http-server.js';
import { fenced, type Reply, startModelServer } from '../support/model-server.js';
import { keysFor, Stack } from '../support/stack.js';

const MODEL_KEY = 'sk-model-key-0123456789';
const DONE = { text: 'Done.' };

let stack: Stack;
let model: Awaited<ReturnType<typeof startModelServer>>;

function run(agent: string, replies: Reply[], goal = 'Go') {
  model.script(...replies);
  return stack.as('ana').run({ agent, goal });
}

beforeAll(async () => {
  model = await startModelServer();
  const server = { baseUrl: model.url, model: 'stand-in', apiKey: MODEL_KEY, maxOutputTokens: 500 };
  const models = {
    openai: { ...server, extraBody: { top_k: 5 } },
    anthropic: { ...server, provider: 'anthropic' },
    fence: { ...server, actions: 'fence', coaching: true },
    uncoached: { ...server, actions: 'fence' },
    impatient: { ...server, timeoutMs: 300 },
    down: { ...server, baseUrl: await deadUrl(), retries: 1 },
  };
  const agents = Object.fromEntries(Object.keys(models).map((name) => [name, { model: name }]));
  stack = await Stack.start({ models, tenants: { acme: { keys: keysFor({ ana: [] }), agents } } });
});

describe('fenced code', () => {
  it.each([
    [
      'after an untagged sample table',
      `Like this:\n\`\`\`\nid | qty\n\`\`\`\n${fenced('print("```")\nprint("end")')}`,
      '```\nend\n',
    ],
    ['in a tag that a stop sequence cut', '<code>\nprint(6*7)\n</code', '42\n'],
    [
      'after reasoning that holds other code',
      `<think>${fenced('print("no")')}</think>${fenced('print("yes")')}`,
      'yes\n',
    ],
    [
      'after reasoning with only its closing tag',
      `${fenced('print("no")')}\n</think>\n${fenced('print("yes")')}`,
      'yes\n',
    ],
  ])('runs alone and whole %s', async (_where, text, stdout) => {
    expect((await run('fence', [{ text }, DONE])).cells).toMatchObject([{ stdout }]);
    expect(model.requests[0].tools).toBeUndefined();
  });

  it('is followed by a cue to repair it or to answer', async () => {
    await run('fence', [{ text: fenced('print(1); 1 / 0') }, { text: fenced('6 * 7') }, DONE]);
    expect(model.told(1)).not.toContain('answer now');
    expect(model.told(1)).toMatch(/what caused the error, then write the corrected code\.$/);
    expect(model.told(2)).toMatch(/^Output:\n42\n\nIf this settles the goal, answer now/);
  });

  it('has no cues without `coaching`', async () => {
    await run('uncoached', [{ text: fenced('6 * 7') }, { text: fenced('6 * 7') }, DONE]);
    expect(model.told(2)).toBe('Output:\n42');
  });

  it('that holds only comments is not run, and the words before it are the answer', async () => {
    const text = `Done.\n${fenced('# No more code is needed.')}`;
    const result = await run('fence', [{ text }, { text: fenced('1') }, { text }]);
    expect(result).toMatchObject({ answer: 'Done.', cells: [{ code: '1' }] });
    expect(model.told(1)).toContain('That block has nothing to run');
  });

  it('is only an illustration where the model has a tool, once a cell has run', async () => {
    expect(await run('openai', [{ calls: ['2'] }, { text: fenced('print(1)') }])).toMatchObject({
      answer: fenced('print(1)'),
      cells: [{ value: 2 }],
    });
  });
});

describe('code that did not run is no answer', () => {
  const call = '{"name": "execute_code", "arguments": {"code": "1"}}';

  it.each([
    ['openai', `I will count.\n${fenced('len([])')}`],
    ['openai', `\`\`\`json\n${call}\n\`\`\``],
    ['openai', call],
    ['openai', '{"code": "print(1)"}'],
    ['fence', '```\nprint(1)\n```'],
    ['fence', '```\nbx.erp.get_orders()\n```'],
    ['fence', 'bx.erp.get_supplier(17).name\n\nIt is "Supplier17".'],
    ['openai', 'I will look.\nrows = bx.erp.get_orders.frame()'],
  ])('with %s: %j', async (agent, text) => {
    const result = await run(agent, Array(9).fill({ text }));
    expect(result).toMatchObject({ cells: [], steps: 3, error: { code: 'model_reply_unusable' } });
    expect(model.told(1)).toContain('Your code did not run. To run code');
  });

  it.each([
    ['a table', '```\nid | qty\n```'],
    ['a sentence that names a call', 'I can list orders with bx.erp.get_orders().'],
  ])('but %s is', async (_what, text) => {
    expect(await run('fence', [{ text }])).toMatchObject({ answer: text });
  });
});

it("keeps only the code of a tool call's input", async () => {
  const json = `{"code": "1", "extra": ${'['.repeat(250)}${']'.repeat(250)}}`;
  const { sessionId } = await run('openai', [{ calls: [{ json }] }, DONE]);
  model.script(DONE);
  expect(await stack.as('ana').run({ agent: 'openai', goal: 'More', sessionId })).toMatchObject({
    answer: 'Done.',
  });
  expect(model.requests[0].messages[2].tool_calls[0].function.arguments).toBe('{"code":"1"}');
});

describe('nothing runs from', () => {
  it.each([
    ['fence', { reasoning: fenced('print(1)') }],
    ['fence', { text: `<think>${fenced('print(1)')}` }],
    ['openai', { reasoning: 'Let me think.' }],
    ['anthropic', { reasoning: 'Let me think.' }],
  ])('reasoning alone (%s), which is asked for again twice', async (agent, reply) => {
    const result = await run(agent, Array(9).fill(reply));
    expect(result).toMatchObject({ cells: [], steps: 3, error: { code: 'model_reply_unusable' } });
  });

  it.each([
    ['fence', { text: '```python\nprint(1)\nprint(2)', finish: 'length' }],
    ['openai', { calls: ['print(1)'], finish: 'length' }],
    ['openai', { calls: ['print(1)'], finish: 'tool_calls', usage: [900, 500] }],
    ['anthropic', { calls: ['print(1)'], finish: 'max_tokens' }],
    ['anthropic', { calls: ['print(1)'], finish: 'model_context_window_exceeded' }],
  ])('a reply that was cut off (%s, %j), and the model is told', async (agent, reply) => {
    expect(await run(agent, [reply as Reply, DONE])).toMatchObject({ cells: [], answer: 'Done.' });
    expect(model.told(1)).toContain('cut off');
  });

  it.each([
    [{ json: '{"code": "print(1)' }, 'must be valid JSON'],
    [{ json: '{"script": "print(1)"}' }, 'must be valid JSON'],
    [{ json: '{"code": "1", "language": "ruby"}' }, 'one of: python'],
    [{ name: 'get_orders', json: '{}' }, 'There is no tool "get_orders"'],
  ])('the bad tool call %j', async (call, advice) => {
    expect(await run('openai', [{ calls: [call] }, DONE])).toMatchObject({
      cells: [],
      answer: 'Done.',
    });
    expect(model.told(1)).toContain(advice);
  });

  it.each(['openai', 'anthropic'])(
    'a stream that breaks off (%s), which is asked for again',
    async (agent) => {
      const result = await run(agent, [
        { calls: ['print("half")'], breakOff: true },
        { calls: ['print("whole")'] },
        DONE,
      ]);
      expect(result).toMatchObject({ steps: 2, cells: [{ stdout: 'whole\n' }] });
    },
  );
});

describe('two tool calls in one reply', () => {
  it('run in order, and each id gets its own result', async () => {
    await run('openai', [{ calls: ['x = 20; print("first")', 'print(x + 22)'] }, DONE]);
    const [asked, ...results] = model.requests[1].messages.slice(-3);
    expect(results).toEqual([
      { role: 'tool', tool_call_id: asked.tool_calls[0].id, content: 'Output:\nfirst' },
      { role: 'tool', tool_call_id: asked.tool_calls[1].id, content: 'Output:\n42' },
    ]);
  });

  it("come back to Anthropic in one message, with the reply's signed thinking", async () => {
    await run('anthropic', [{ reasoning: 'Hm.', calls: ['1 / 0', 'print("skipped")'] }, DONE]);
    const [asked, answered] = model.requests[1].messages.slice(-2);
    expect(asked.content[0]).toEqual({ type: 'thinking', thinking: 'Hm.', signature: 'signed' });
    expect(answered.content).toMatchObject([
      { tool_use_id: asked.content[1].id, content: expect.stringContaining('ZeroDivisionError') },
      { tool_use_id: asked.content[2].id, content: 'Not run, because the code before it failed.' },
    ]);
  });
});

describe('the model server', () => {
  it("gets each protocol's own credentials and settings", async () => {
    await run('openai', [DONE]);
    expect(model.raw[0]!.headers.authorization).toBe(`Bearer ${MODEL_KEY}`);
    expect(model.requests[0]).toMatchObject({
      model: 'stand-in',
      stream: true,
      max_tokens: 500,
      top_k: 5,
    });
    await run('anthropic', [DONE]);
    expect(model.raw[0]!.headers['x-api-key']).toBe(MODEL_KEY);
  });

  it('is reported to the operator when it seems to truncate the prompt', async () => {
    const goal = Array.from({ length: 4500 }, (_, n) => `item${n}`).join(' ');
    const result = await run('openai', [{ ...DONE, usage: [2048, 5] }], goal);
    expect(result.warnings).toEqual([expect.stringContaining('probably truncated')]);
    await stack.process.waitFor(/counted 2048 tokens.*probably truncated/);
  });

  it('is asked again after 429 and 5xx, with Retry-After as seconds or a date', async () => {
    const result = await run('openai', [
      { fail: { status: 429, headers: { 'retry-after': '0' } } },
      { fail: { status: 503, headers: { 'retry-after': new Date().toUTCString() } } },
      { fail: { status: 500 } },
      DONE,
    ]);
    expect(result).toMatchObject({ answer: 'Done.', steps: 1 });
  });

  it('may pause its turn, and is asked to go on', async () => {
    expect(await run('anthropic', [{ text: 'Working', finish: 'pause_turn' }, DONE])).toMatchObject(
      { answer: 'Done.' },
    );
  });

  it.each([
    [
      'openai',
      { fail: { status: 401, body: { error: { message: `Bad key ${MODEL_KEY}` } } } },
      'model_error',
      /HTTP 401 \(check apiKey\).*Bad key \[key\]/,
    ],
    [
      'openai',
      { fail: { status: 500, body: { error: { message: 'Context size has been exceeded.' } } } },
      'model_context_exceeded',
      /cannot fit/,
    ],
    [
      'openai',
      { fail: { status: 429, headers: { 'retry-after': '3600' } } },
      'model_unavailable',
      /HTTP 429/,
    ],
    ['openai', { fail: { status: 200, body: { choices: [] } } }, 'model_error', /plain JSON/],
    ['anthropic', { fail: { status: 200, body: { content: [] } } }, 'model_error', /plain JSON/],
    ['anthropic', { text: 'No.', finish: 'refusal' }, 'model_refused', /declined/],
    [
      'impatient',
      { pause: new Promise(() => undefined) },
      'model_unavailable',
      /sent nothing for 0.3 s/,
    ],
  ])(
    'fails the run at once when asking again cannot help (%s, %#)',
    async (agent, reply, code, message) => {
      const result = await run(agent, [reply as Reply, DONE]);
      expect(result.error).toEqual({ code, message: expect.stringMatching(message) });
    },
  );

  it('is named when it is down', async () => {
    expect((await run('down', [])).error).toEqual({
      code: 'model_unavailable',
      message: expect.stringMatching(
        /^The model server at http:\/\/127.0.0.1:\d+ is unavailable: connect ECONNREFUSED/,
      ),
    });
    expect((await stack.everythingStored()) + stack.process.stderr).not.toContain(MODEL_KEY);
  });
});
