import { BxClient } from '@bx/client';
import type { Cell } from '@bx/contract';
import { beforeAll, beforeEach, describe, expect, it } from '@jest/globals';
import { inTurn, type LedgerSystem, ledgerSystem } from '../support/ledger-system.js';
import { startModelServer } from '../support/model-server.js';
import { keysFor, Stack } from '../support/stack.js';
import { moveOn } from '../support/waits.js';

let stack: Stack;
let erp: LedgerSystem;
let model: Awaited<ReturnType<typeof startModelServer>>;
let reloads = 0;

const PEOPLE = {
  ana: ['clerk'],
  una: ['trusted'],
  bo: ['admin'],
  al: ['approver'],
  fin: ['cfo'],
  fay: ['cfo'],
  val: ['approver', 'cfo', 'blind'],
};
const TWO_CFOS = {
  name: 'Large',
  operations: ['erp.pay'],
  when: 'args.amount > 50000',
  role: 'cfo',
  people: 2,
};
const RUN_LIMIT = {
  name: 'Run limit',
  operations: ['erp.pay'],
  total: { of: 'args.amount', per: 'run' },
  when: 'total > 2000 && args.amount < 50000',
};

function configWith({ people = {}, rules = [] as object[] } = {}) {
  const acme = {
    keys: keysFor({ ...PEOPLE, ...people }),
    connectors: { erp: erp.connector },
    roles: {
      clerk: { read: ['*'], write: ['*'] },
      trusted: { read: ['*'], writeUnattended: ['*'] },
      reader: { read: ['*'] },
      blind: { mask: { amount: 'redact' } },
      cfo: {},
    },
    agents: { buyer: {} },
    // The expiry differs, so that each config counts as a new one.
    approvals: { rules: [TWO_CFOS, RUN_LIMIT, ...rules], expireMs: 1e8 + reloads++ },
  };
  return { models: { default: { baseUrl: model.url, model: 'stand-in' } }, tenants: { acme } };
}

const exec = async (code: string, subject = 'ana') =>
  (await stack.session(subject, 'buyer')).exec(code);
const next = (cell: Cell) => moveOn(stack.as('bo'), cell);
const requestOf = (cell: Cell) => stack.as('bo').getApproval(cell.approvalId!);

async function approve(cell: Cell, ...signers: string[]) {
  for (const signer of signers) await stack.as(signer).decide(cell.approvalId!, { approve: true });
}

beforeAll(async () => {
  [erp, model] = [await ledgerSystem(), await startModelServer()];
  stack = await Stack.start(configWith());
});

beforeEach(() => erp.reset());

describe('a total counts the whole tree', () => {
  const CODE = 'bx.scripts.deposit()\nbx.erp.pay(amount=1400)';
  beforeAll(async () => {
    await stack.as('una').saveScript({
      name: 'deposit',
      agent: 'buyer',
      cells: [{ code: 'bx.erp.pay(amount=1500)' }],
    });
  });

  it('of a run', async () => {
    model.script({ calls: [CODE] }, { text: 'Done.' });
    const run = await stack.as('una').run({ agent: 'buyer', goal: 'Pay' });
    expect([run.status, erp.ledger.length]).toEqual(['waiting_approval', 1]);
  });

  it('of a session without runs', async () => {
    expect([(await exec(CODE, 'una')).status, erp.ledger.length]).toEqual(['waiting_approval', 1]);
  });
});

it('settles a write only with the signers that it needed, who see what it changes', async () => {
  erp.interfere = inTurn({ isApplied: false });
  const waiting = await exec('bx.erp.pay(amount=60000)["number"]', 'una');
  await approve(waiting, 'fin', 'fay');
  const doubt = await next(waiting);
  const settle = (subject: string, outcome: 'happened' | 'resend') =>
    stack.as(subject).settle(doubt.approvalId!, { outcome });

  await expect(settle('al', 'resend')).rejects.toMatchObject({ code: 'not_found' });
  await expect(settle('val', 'resend')).rejects.toThrow('masked for you');
  await settle('fin', 'resend');
  expect([
    (await settle('fin', 'resend')).status,
    (await settle('fay', 'happened')).status,
  ]).toEqual(['pending', 'pending']);
  expect(erp.ledger).toEqual([]);

  await settle('fay', 'resend');
  expect((await next(doubt)).value).toBe(1);
});

describe('while a request waits', () => {
  beforeEach(() => stack.reconfigure(configWith()));

  it.each(['bx.erp.pay(amount=5)', 'bx.erp.pay.map([{"amount": 4}, {"amount": 5}])'])(
    'a rule is tightened, and %s is asked about again',
    async (code) => {
      const waiting = await exec(code);
      await stack.reconfigure(
        configWith({ rules: [{ ...TWO_CFOS, name: 'Any', when: 'args.amount > 4', people: 1 }] }),
      );
      await approve(waiting, 'al');
      const again = await next(waiting);
      expect([again.status, erp.ledger]).toEqual(['waiting_approval', []]);
      expect((await requestOf(again)).requirements.map(({ role }) => role)).toEqual([
        'approver',
        'cfo',
      ]);

      await approve(again, 'al', 'fin');
      expect([(await next(again)).status, erp.ledger.length]).toEqual([
        'succeeded',
        again.changes.length,
      ]);
    },
  );

  it("a signer's key is revoked, and that signature no longer counts", async () => {
    const { id, secret } = await stack.as('bo').createKey({ subject: 'temp', roles: ['cfo'] });
    const waiting = await exec('bx.erp.pay(amount=60000)', 'una');
    await new BxClient(stack.url, secret!).decide(waiting.approvalId!, { approve: true });
    await stack.as('bo').revokeKey(id);
    await approve(waiting, 'fin');
    const again = await next(waiting);
    expect([again.status, erp.ledger]).toEqual(['waiting_approval', []]);

    await stack.as('fay').decide(again.approvalId!, { approve: false });
    expect([(await next(again)).error?.code, erp.ledger]).toEqual(['rejected', []]);
  });

  it.each([
    ['loses the role', ['approver']],
    ['may no longer see the amount', ['cfo', 'blind']],
  ])('a signer %s, and that signature no longer counts', async (_what, roles) => {
    const waiting = await exec('bx.erp.pay(amount=60000)', 'una');
    await approve(waiting, 'fin');
    await stack.reconfigure(configWith({ people: { fin: roles } }));
    await approve(waiting, 'fay');
    expect([(await next(waiting)).status, erp.ledger]).toEqual(['waiting_approval', []]);
  });

  it('the requester loses the role, and nothing is sent', async () => {
    const waiting = await exec('bx.erp.pay(amount=5)');
    await stack.reconfigure(configWith({ people: { ana: ['reader'] } }));
    await approve(waiting, 'al');
    expect([(await next(waiting)).error?.code, erp.ledger]).toEqual(['denied', []]);
  });
});
