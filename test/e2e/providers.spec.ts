// Each provider's own SDK package, against a loopback server that enforces its documented refusals.

import { fileURLToPath } from 'node:url';
import { beforeAll, describe, expect, it } from '@jest/globals';
import { runBx } from '../support/bx-process.js';
import { deadUrl } from '../support/http-server.js';
import { startModelServer } from '../support/model-server.js';
import { anthropic } from '../support/providers/anthropic.js';
import { AWS_KEYS, bedrock } from '../support/providers/bedrock.js';
import { azureDeployment, deepSeek, groq } from '../support/providers/chat.js';
import { google } from '../support/providers/google.js';
import { azure, openAi } from '../support/providers/responses.js';
import {
  type Line,
  type Protocol,
  startStrictServer,
  type StrictServer,
} from '../support/providers/strict-server.js';
import { configFile, keysFor, Stack } from '../support/stack.js';

const apiKey = 'model-key-0123456789';
const prices = { input: 2, cachedInput: 0.5, output: 10 };
const DEPLOYMENT = '/openai/deployments/prod?api-version=2025-04-01-preview';
const CLAUDE = 'claude-sonnet-5-5';

interface Setting {
  protocol: Protocol;
  path?: string;
  model: object;
  /** How many refusals it takes bx to learn the server's dialect. */
  lessons?: number;
  /** How reasoning is to look in a later request. */
  givenBack?: string;
}

const SETTINGS: Record<string, Setting> = {
  openai: {
    protocol: openAi,
    model: { provider: 'openai', model: 'gpt-5', apiKey, temperature: 0 },
    givenBack: '"encrypted_content"',
  },
  azure: {
    protocol: azure,
    path: '/openai/responses?api-version=2025-04-01-preview',
    model: { provider: 'azure', model: 'gpt-5', apiKey },
    givenBack: '"encrypted_content"',
  },
  azureDeployment: {
    protocol: azureDeployment,
    path: DEPLOYMENT,
    model: { provider: 'azure', model: 'prod', apiKey },
    lessons: 1,
  },
  anthropic: {
    protocol: anthropic,
    model: { provider: 'anthropic', model: CLAUDE, apiKey },
    givenBack: '"thinking":"Thought 1."',
  },
  google: {
    protocol: google,
    model: { provider: 'google', model: 'gemini-3-pro-preview', apiKey },
    givenBack: '="}',
  },
  bedrock: {
    protocol: bedrock,
    model: {
      provider: 'bedrock',
      model: `eu.anthropic.${CLAUDE}-v1:0`,
      region: 'eu-central-1',
      extraBody: { additionalModelRequestFields: { thinking: { type: 'adaptive' } } },
    },
    givenBack: '"text":"Thought 1."',
  },
  deepseek: {
    protocol: deepSeek,
    model: { provider: 'deepseek', model: 'deepseek-v4-pro', apiKey },
    givenBack: '"reasoning_content":"Thought 2."',
  },
  compatibleDeepSeek: {
    protocol: deepSeek,
    model: { model: 'deepseek-v4-pro', apiKey },
    givenBack: '"reasoning_content":"Thought 2."',
  },
  compatibleGroq: {
    protocol: groq,
    path: '/openai/v1',
    model: { model: 'openai/gpt-oss-120b', apiKey },
    lessons: 1,
    givenBack: '"reasoning":"Thought 1."',
  },
  compatibleGateway: {
    protocol: azureDeployment,
    path: DEPLOYMENT,
    model: { model: 'prod', headers: { 'api-key': apiKey } },
    lessons: 1,
  },
};
const NAMES = Object.keys(SETTINGS);

let stack: Stack;
let config: { models: Record<string, object>; tenants: { acme: { agents: object } } };
let primary: Awaited<ReturnType<typeof startModelServer>>;
const servers: Record<string, StrictServer> = {};
let daysAhead = 0;

async function modelAt({ protocol, path = '', model }: Setting) {
  const server = await startStrictServer(protocol);
  return { server, model: { ...model, baseUrl: server.url + path, prices } };
}

async function nextDay() {
  stack.process.child.kill('SIGUSR2');
  await stack.process.waitFor(new RegExp(`Days ahead: ${++daysAhead}\\.`));
  return new Date(Date.now() + daysAhead * 864e5).toISOString().slice(0, 10);
}

beforeAll(async () => {
  const models: Record<string, object> = {};
  const all = { ...SETTINGS, claude: SETTINGS.anthropic!, spare: SETTINGS.compatibleDeepSeek! };
  for (const [name, setting] of Object.entries(all)) {
    ({ server: servers[name], model: models[name] } = await modelAt(setting));
  }
  primary = await startModelServer();
  const unreliable = { baseUrl: primary.url, model: 'unreliable', retries: 0 };
  models.toClaude = { ...unreliable, fallback: 'claude' };
  models.toDown = { ...unreliable, fallback: 'down' };
  models.down = { baseUrl: await deadUrl(), model: 'down', retries: 0, fallback: 'spare' };

  const agents = Object.fromEntries(Object.keys(models).map((name) => [name, { model: name }]));
  const acme = { keys: keysFor({ ana: [], bo: ['auditor'] }), agents };
  config = { models, tenants: { acme } };
  const clock = fileURLToPath(new URL('../support/next-day.js', import.meta.url));
  stack = await Stack.start(config, { env: { ...AWS_KEYS, NODE_OPTIONS: `--import "${clock}"` } });
});

it.each(NAMES)('%s lasts through an upload, a new day and a compaction', async (agent) => {
  const [server, { lessons = 0, givenBack = '' }] = [servers[agent]!, SETTINGS[agent]!];
  const ana = stack.as('ana');
  const { id: sessionId } = await ana.createSession(agent);
  const pursue = async (goal: string, ...script: Line[]) => {
    server.script = [...script];
    const run = await ana.run({ agent, goal, sessionId });
    const { error, warnings, answer } = run;
    expect({ error, warnings, answer }).toEqual({ warnings: [], answer: script.at(-1)!.text });
    return run;
  };
  const latest = () => server.answered.at(-1)!;

  const first = await pursue('Keep 41', { text: 'I will.', code: 'total = 41' }, { text: 'Kept.' });
  await ana.uploadFile(sessionId, 'ledger.csv', Buffer.from('vendor,owed\nAcme,1.5\n'));
  await pursue('Look at my file', { text: 'It lists vendors.' });
  expect(latest().at(-1)).toMatch(/Look at my file.*vendor.*bx\.read_table/);
  const tomorrow = await nextDay();
  await pursue('What day is it?', { text: 'A new one.' });
  expect(latest().at(-1)).toContain(`Today is ${tomorrow}`);
  const long = { text: 'More.', code: 'print("word " * 700)' };
  await pursue('Print a lot', long, long, long, long, { text: 'Printed.' });

  expect(latest().join()).toContain(givenBack);
  for (const [place, pieces] of server.answered.slice(0, -1).entries()) {
    expect(server.answered[place + 1]!.slice(0, pieces.length)).toEqual(pieces);
  }
  const [asked, askedAgain] = server.answered.map((one) => Math.ceil(one.join('').length / 4));
  expect(first.usage).toEqual({
    inputTokens: asked! + askedAgain!,
    cachedInputTokens: asked,
    outputTokens: 100,
    cost: expect.closeTo((2 * askedAgain! + 0.5 * asked! + 10 * 100) / 1e6, 9),
  });

  server.capacityChars = 15_000;
  await pursue('Add one', { text: 'Adding.', code: 'total + 1' }, { text: 'It is 42.' });
  await pursue('Thanks', { text: 'You are welcome.' });
  expect(latest()[0]).toBe(server.answered[0]![0]);
  expect(latest()[1]).toMatch(new RegExp(`shortened.*${tomorrow}.*ledger.*Add one.*total: int`));
  expect(server.refusals.slice(lessons)).toEqual([SETTINGS[agent]!.protocol.tooLong]);
});

it("tells of a change to the agent as news, and keeps Claude's thinking valid", async () => {
  const server = servers.claude!;
  server.script = [{ text: 'Yes.', code: '1' }, { text: 'Hello.' }, { text: 'Hallo.' }];
  const { sessionId } = await stack.as('ana').run({ agent: 'claude', goal: 'Greet me' });
  const claude = { model: 'claude', instructions: 'Answer in German.', subagents: false };
  const acme = { ...config.tenants.acme, agents: { ...config.tenants.acme.agents, claude } };
  await stack.reconfigure({ ...config, tenants: { acme } });
  await stack.as('ana').run({ agent: 'claude', goal: 'Again', sessionId });

  const [before, after] = server.answered.slice(-2);
  expect(after!.slice(0, before!.length)).toEqual(before);
  expect(after!.at(-1)).toMatch(/Again.*no longer hold.*subagent.*are new.*Answer in German/);
  expect(server.refusals).toEqual([]);
});

describe('a fallback', () => {
  const outOfCredit = { error: { message: 'You exceeded your quota', code: 'insufficient_quota' } };

  it.each([
    ['toClaude', 'claude', { status: 503 }, ['unreliable', CLAUDE]],
    [
      'toDown',
      'spare',
      { status: 429, body: outOfCredit },
      ['unreliable', 'down', 'deepseek-v4-pro'],
    ],
  ])('takes over in the middle of a run (%s), and keeps it', async (agent, to, fail, tried) => {
    const call = { id: 'functions.execute_code:0', json: '{"code": "n = 41"}' };
    primary.script({ calls: [call] }, { calls: [call] }, { fail });
    servers[to]!.script = [{ text: 'On.', code: 'n + 1' }, { text: 'It is 42.' }];
    const run = await stack.as('ana').run({ agent, goal: 'Count' });

    expect(run).toMatchObject({ answer: 'It is 42.', steps: 4 });
    expect(run.warningCodes).toEqual(tried.slice(1).map(() => 'model_fallback'));
    const requests = await stack.as('bo').audit({ runId: run.id, kind: 'model.request' });
    expect(requests.slice(2).map(({ detail }) => detail.model)).toEqual([...tried, tried.at(-1)]);
  });

  it('does not hide a request that the model refused', async () => {
    primary.script({ fail: { status: 401 } });
    const run = await stack.as('ana').run({ agent: 'toClaude', goal: 'Count' });
    expect(run).toMatchObject({ warnings: [], error: { code: 'model_error' } });
  });
});

describe('bx doctor', () => {
  async function findingsOn(models: object) {
    const file = configFile({ models, tenants: { acme: {} } });
    const { stdout } = await runBx(['doctor', '--config', file, '--json'], { env: AWS_KEYS });
    const { findings } = JSON.parse(stdout);
    return findings.filter(({ check }: { check: string }) => check.startsWith('Model'));
  }

  it('makes a call of two turns to each model', async () => {
    const tried = await Promise.all(Object.values(SETTINGS).map(modelAt));
    for (const { server } of tried) server.script = [{ text: 'So.', code: '1' }, { text: 'Done.' }];
    const findings = await findingsOn(
      Object.fromEntries(NAMES.map((n, at) => [n, tried[at]!.model])),
    );

    expect(findings).toMatchObject(NAMES.map((name) => ({ check: `Model ${name}`, status: 'ok' })));
    for (const { server } of tried) expect(server.answered[1]!.at(-1)).toContain('7006652');
  });

  it('says what to change', async () => {
    const cases = [
      [[{ text: 'It is 7006652.' }], 'set `actions: fence`'],
      [[{ fail: { status: 401 } }], 'check apiKey'],
      [[{ fail: { status: 404 } }], 'check the model name'],
      [[{ reasoning: 'Hm', finish: 'length' }], 'Raise maxOutputTokens'],
      [[{ calls: ['1'] }, { fail: { status: 400 } }], 'The second turn failed'],
    ] as const;
    primary.script(...(structuredClone(cases).flatMap(([replies]) => [...replies]) as object[]));
    const models = cases.map((_case, n) => [`m${n}`, { baseUrl: primary.url, model: 'm' }]);

    expect(await findingsOn(Object.fromEntries(models))).toMatchObject(
      cases.map(([, advice]) => ({ status: 'failed', detail: expect.stringContaining(advice) })),
    );
  });
});
