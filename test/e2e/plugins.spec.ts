import { writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { beforeAll, describe, expect, it } from '@jest/globals';
import { runBx } from '../support/bx-process.js';
import { denied, expectOutcomes } from '../support/outcomes.js';
import { scratchDir, scratchFile } from '../support/scratch.js';
import { configFile, keysFor, Stack } from '../support/stack.js';
import { moveOn } from '../support/waits.js';

const PLUGIN = `
const properties = { id: { type: 'integer' }, region: { type: 'string' }, iban: { type: 'string' }, amount: { type: 'number' } };
const order = { type: 'object', properties };
const takes = (...names) => ({ type: 'object', required: ['id'], properties: Object.fromEntries(names.map((name) => [name, properties[name]])) });

export default async ({ options: { orders } }) => ({
  operations: {
    list_orders: {
      effect: 'read', summary: 'Orders', returns: { type: 'array', items: order },
      async *call() { for (const one of orders) yield [one]; },
    },
    get_order: {
      effect: 'read', summary: 'An order', parameters: takes('id'), returns: order,
      call: ({ id }) => orders[id - 1],
    },
    update_order: {
      effect: 'write', summary: 'Changes an order', parameters: takes('id', 'amount'),
      record: { read: 'get_order', by: ['id'], list: 'list_orders', change: 'update' },
      call({ id, amount }) {
        if (amount < 0) throw Object.assign(new Error('Negative for ' + orders[id - 1].iban), { mayHaveActed: false });
        return Object.assign(orders[id - 1], { amount });
      },
    },
    ping_bank: { effect: 'write', summary: 'Loses its answer', call() { throw new Error('Reset'); } },
  },
});`;

const IBAN = 'DE89370400440532013000';
const orders = [
  { id: 1, region: 'EU', iban: IBAN, amount: 10 },
  { id: 2, region: 'US', iban: 'GB29NWBK60161331926819', amount: 20 },
];

describe('a plugin', () => {
  let stack: Stack;
  const plugin = scratchFile('shop.js', PLUGIN);
  const exec = async (who: string, code: string) => (await stack.session(who, 'helper')).exec(code);
  const config = (more = {}) => ({
    tenants: {
      acme: {
        keys: keysFor({ eu: ['regional'], ana: ['clerk'], una: ['trusted'], bo: ['admin'] }),
        connectors: { shop: { plugin, options: { orders }, ...more } },
        roles: {
          regional: {
            read: ['*'],
            writeUnattended: ['shop.update_order'],
            mask: { iban: 'redact' },
            rows: [{ operations: ['shop.list_orders'], where: 'region == "EU"' }],
          },
          clerk: { read: ['*'], write: ['*'] },
          trusted: { read: ['*'], writeUnattended: ['*'] },
        },
        agents: { helper: {} },
      },
    },
  });

  beforeAll(async () => {
    stack = await Stack.start(config());
  });

  it('is under masks and row rules, in its errors too', async () => {
    const withoutIban = expect.not.stringContaining(IBAN);
    await expectOutcomes(stack, 'eu', 'shop', {
      'list_orders()': [{ ...orders[0], iban: withoutIban }],
      'get_order(id=2)': denied('outside your row scope'),
      'update_order(id=2, amount=1)': denied('outside your row scope'),
      'update_order(id=1, amount=-1)': 'upstream_error: The shop system refused the call',
      'get_order(id="one")': expect.stringMatching(/^invalid_arguments: id must be integer/),
    });
  });

  it('writes once a person has approved the preview, and is audited', async () => {
    const waiting = await exec('ana', 'bx.shop.update_order(id=2, amount=25)["amount"]');
    const admin = stack.as('bo');
    const { changes } = await admin.getApproval(waiting.approvalId!);
    expect(changes).toMatchObject([{ before: { amount: 20 }, after: { amount: 25 } }]);
    expect((await exec('una', 'bx.shop.get_order(id=2)["amount"]')).value).toBe(20);

    await admin.decide(waiting.approvalId!, { approve: true });
    expect((await moveOn(admin, waiting)).value).toBe(25);
    const { text } = await stack.http('bo', `GET /v1/audit?sessionId=${waiting.sessionId}`);
    expect(text).toMatch(/shop\.update_order/);
    expect(text).toMatch(/approval\.decided/);
  });

  it('does not write over a change made since the record was listed', async () => {
    const session = await stack.session('una', 'helper');
    await session.exec('bx.shop.list_orders()');
    await exec('una', 'bx.shop.update_order(id=2, amount=30)');
    const { error } = await session.exec('bx.shop.update_order(id=2, amount=26)');
    expect(error?.code).toBe('stale');
  });

  it('leaves a write in doubt after an error of unknown outcome', async () => {
    const { approvalId } = await exec('una', 'bx.shop.ping_bank()');
    expect(await stack.as('bo').getApproval(approvalId!)).toMatchObject({ kind: 'in_doubt' });
  });

  it('is read again at a reload, which keeps the old one if the new is broken', async () => {
    writeFileSync(plugin, 'export default 7');
    expect(await stack.reconfigure(config({ retries: 0 }))).toBe('refused');
    expect((await exec('una', 'bx.shop.get_order(id=1)["amount"]')).value).toBe(10);
    writeFileSync(plugin, PLUGIN.replace('=> orders[id - 1],', '=> ({ amount: 99 }),'));
    expect(await stack.reconfigure(config({ retries: 1 }))).toBe('reloaded');
    expect((await exec('una', 'bx.shop.get_order(id=1)["amount"]')).value).toBe(99);
  });
});

describe('a broken plugin', () => {
  const BROKEN = {
    missing: [undefined, 'there is no such file'],
    unparsed: ['export default {{', 'SyntaxError'],
    unexported: ['export const plugin = () => ({})', 'its default export must be a function'],
    malformed: [
      'export default () => ({ operations: { pay: { summary: "Pays", call() {} } } })',
      'operations.pay.effect: must be "read" or "write"',
    ],
    throwing: ['export default () => { throw new Error("No licence") }', 'No licence'],
    hanging: ['await new Promise(() => setInterval(() => {}, 100))', 'did not finish loading'],
  };
  type Name = keyof typeof BROKEN;
  const names = Object.keys(BROKEN) as Name[];
  const messageFor = (name: Name) =>
    new RegExp(`The connector "${name}" cannot load \\S+${name}\\.js: .*${BROKEN[name][1]}`);

  function configWith(...chosen: Name[]) {
    const connectors = chosen.map((name) => [name, { plugin: `./${name}.js`, timeoutMs: 2000 }]);
    const path = configFile({ tenants: { acme: { connectors: Object.fromEntries(connectors) } } });
    for (const name of chosen) {
      const [source] = BROKEN[name];
      if (source) writeFileSync(join(dirname(path), `${name}.js`), source);
    }
    return path;
  }

  it('is named by the doctor, with the cause', async () => {
    const { stdout, exitCode } = await runBx(['doctor', '--config', configWith(...names)]);
    for (const name of names) expect(stdout.replace(/\s+/g, ' ')).toMatch(messageFor(name));
    expect(exitCode).toBe(1);
  });

  it('keeps bx from starting', async () => {
    const args = ['--config', configWith('hanging'), '--port', '0', '--data-dir', scratchDir()];
    const { stderr, exitCode } = await runBx(['up', ...args]);
    expect([stderr, exitCode]).toEqual([expect.stringMatching(messageFor('hanging')), 1]);
  });
});
