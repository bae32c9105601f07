// Work that puts a marked value into everything that bx stores.

import { createHash } from 'node:crypto';
import { matchKey, outputDigest } from '@bx/journal';
import { serve } from '../support/http-server.js';
import { ledgerSystem } from '../support/ledger-system.js';
import { startModelServer } from '../support/model-server.js';
import { keysFor, type Stack } from '../support/stack.js';
import { moveOn } from '../support/waits.js';

export const SECRET_KEY = 'the-secret-key-of-the-marked-workload';
const AMOUNT = 73519.27;
export const PAY = `bx.erp.pay(amount=${AMOUNT}, text="zqmarked-payment")`;
const UPLOAD = 'zqmarked-upload';

/** Hashes that would let a guess be confirmed, if they were stored as they are. */
const DIGESTS = [
  matchKey('erp.get_order', { id: 7 }),
  matchKey('erp.pay', { amount: AMOUNT, text: 'zqmarked-payment' }),
  outputDigest({ stdout: '', value: 'zqmarked-plain' }).toString('hex'),
  createHash('sha256').update(UPLOAD).digest('hex'),
];

export async function markedSystems() {
  const [erp, model] = await Promise.all([ledgerSystem(), startModelServer()]);
  const receiver = await serve((_request, response) => void response.writeHead(503).end());
  erp.listed = 60;
  for (let id = 1; id <= erp.listed; id++) erp.edit(id, { note: `zqmarked-note-${id}` });
  erp.extras = () => ({ zqmarkedKey: 1 });

  const clerk = {
    read: ['erp.*'],
    write: ['erp.pay', 'erp.update_order'],
    mask: { iban: 'token' },
  };
  const total = { of: 'args.amount', per: 'run' };
  const rule = { name: 'Large total', operations: ['erp.pay'], when: 'total > 100000', total };
  const tenant = {
    connectors: { erp: erp.connector, spare: erp.connector },
    roles: { clerk },
    approvals: { rules: [rule] },
    agents: { buyer: { languages: ['python', 'javascript'] } },
    webhooks: [{ url: receiver.url, secret: `whsec_${btoa('s'.repeat(32))}` }],
  };
  const config = {
    models: { default: { baseUrl: model.url, model: 'stand-in' } },
    tenants: {
      acme: {
        ...tenant,
        keys: keysFor({ ana: ['clerk'], bo: ['admin'] }).map((key) => ({
          ...key,
          attributes: { customer: 'zqmarked-attribute' },
        })),
      },
      globex: { ...tenant, keys: keysFor({ gus: ['clerk', 'admin'] }) },
    },
  };
  return { erp, model, config };
}

export type MarkedSystems = Awaited<ReturnType<typeof markedSystems>>;

export const KEYED_CELL = {
  body: { code: '"zqmarked-plain"' },
  headers: { 'idempotency-key': 'zqmarked-invoice' },
};

/** Resolves to the ids of what it made, and to the routes that show it, each with who may ask. */
export async function runWorkload(stack: Stack, { model }: MarkedSystems) {
  const [ana, bo] = [stack.as('ana'), stack.as('bo')];
  const post = async (subject: string, path: string, body: unknown, headers = {}) => {
    const { status, text, json } = await stack.http(subject, `POST /v1/${path}`, body, headers);
    if (status >= 300) throw new Error(text);
    return json;
  };

  const { id: sessionId, exec } = await stack.session('ana', 'buyer');
  await stack.http('ana', `PUT /v1/sessions/${sessionId}/files/zqmarked-file.txt`, UPLOAD, {
    'content-type': 'text/plain',
  });
  const read = await exec(
    [
      'import time',
      'began = time.time()',
      'orders = bx.erp.get_orders()',
      'print(bx.erp.get_order(id=7), open("inputs/zqmarked-file.txt").read(), "\\0 名")',
      'bx.save(orders, "zqmarked-artifact.csv")',
      '[orders[0]["note"], 2**70, "\\0"]',
    ].join('\n'),
  );
  const failed = await exec('raise ValueError(orders[1]["note"])');
  const keyed = await post(
    'ana',
    `sessions/${sessionId}/cells`,
    KEYED_CELL.body,
    KEYED_CELL.headers,
  );
  const script = await post('ana', `sessions/${sessionId}/cells`, {
    language: 'javascript',
    code: 'console.log("zqmarked-javascript")',
  });
  const paid = await exec(PAY);
  await bo.decide(paid.approvalId!, { approve: true, comment: 'zqmarked-comment' });
  await moveOn(ana, paid);

  const waiting = await (
    await stack.session('ana', 'buyer')
  ).exec(
    'import time\nat = time.time()\nprint(bx.erp.get_order(id=8)["note"])\nbx.erp.update_order(id=8, note="zqmarked-edit")["note"]',
  );

  model.script(
    { text: 'zqmarked-plan', calls: ['print(bx.task("zqmarked-task"))'] },
    { text: 'zqmarked-subagent' },
    { text: 'zqmarked-answer' },
  );
  const parent = await post('ana', 'runs', { agent: 'buyer', goal: 'zqmarked-goal' });
  model.script(
    { calls: ['bx.erp.get_order(id=9)["note"] + "zqmarked-literal"'] },
    { text: 'Done' },
  );
  const saved = await post('ana', 'runs', { agent: 'buyer', goal: 'zqmarked-description' });
  const parameters = [{ name: 'suffix', replaces: 'zqmarked-literal' }];
  await post('ana', 'scripts', { name: 'note', runId: saved.id, parameters });
  const rerun = await post('ana', 'scripts/note/runs', {
    arguments: { suffix: 'zqmarked-argument' },
  });

  model.script({ calls: ['bx.erp.get_order(id=10)'] }, { text: 'zqmarked-erased' });
  const erased = await post('gus', 'runs', { agent: 'buyer', goal: 'zqmarked-erased' });
  await post('gus', `runs/${erased.id}/erase`, {});
  const foreign = await (await stack.session('gus', 'buyer')).exec('"zqmarked-other-tenant"');
  await post('bo', 'connectors/spare/disable', { reason: 'zqmarked-reason' });
  await stack.http('bo', 'GET /v1/audit?businessId=zqmarked-note-7');

  const routes = [
    ...[read, failed, keyed, script, paid, waiting].map(({ id }) => ['ana', `cells/${id}`]),
    ...[parent, saved, rerun].flatMap(({ id }) => [
      ['ana', `runs/${id}`],
      ['ana', `runs/${id}/events`],
    ]),
    ['ana', `artifacts/${read.artifacts[0]!.id}`],
    ['ana', `sessions/${sessionId}/files`],
    ['ana', 'scripts/note'],
    ['bo', 'keys'],
    ['bo', `approvals/${paid.approvalId}`],
    ['bo', `audit?runId=${parent.id}&limit=100`],
    ['bo', `audit?cellId=${read.id}&limit=100`],
    ['gus', `runs/${erased.id}`],
    ['gus', `cells/${foreign.id}`],
  ] as [subject: string, path: string][];
  const ids = { sessionId, keyedId: keyed.id, waitingId: waiting.id, savedId: saved.id };
  return { ids: ids as Record<keyof typeof ids, string>, routes };
}

/** The lines of a dump that show a marked value or its digest, as text, in hex or in base64. */
export function leaksIn(dump: string, marks = ['zqmarked', String(AMOUNT)]) {
  const forms = marks
    .flatMap((mark) => [
      mark,
      Buffer.from(mark).toString('hex'),
      // However the mark is aligned, one of these is in its base64.
      ...[0, 1, 2].map((skip) =>
        btoa('-'.repeat(skip) + mark).slice(skip * 2, 4 * Math.floor((skip + mark.length) / 3)),
      ),
    ])
    .filter((form) => form.length >= 6);
  const sought = [...forms, ...DIGESTS];
  return dump
    .split('\n')
    .filter((line) => sought.some((form) => line.includes(form)))
    .map((line) => line.slice(0, 300));
}
