import { BxClient } from '@bx/client';
import type { Cell } from '@bx/contract';
import { beforeAll, beforeEach, describe, expect, it } from '@jest/globals';
import { eventually } from '../support/eventually.js';
import { startModelServer } from '../support/model-server.js';
import { keysFor, Stack } from '../support/stack.js';
import { personAt, staffSystem } from '../support/staff-system.js';
import { moveOn, runEnd } from '../support/waits.js';

let stack: Stack;
let model: Awaited<ReturnType<typeof startModelServer>>;
let system: Awaited<ReturnType<typeof staffSystem>>;

const TOKEN = expect.stringMatching(/^tok1[\da-f]{4}_[\da-f]{16}$/);
const RUNNING_SLEEPER = `SELECT id FROM cells WHERE status = 'running' AND session_id = $1`;
const OWN_REGION = {
  operations: ['hr.get_people', 'hr.get_person', 'hr.promote'],
  creates: ['hr.create_person'],
  where: 'region == user.region',
};
const REGIONAL = {
  read: ['hr.*'],
  rows: [
    OWN_REGION,
    { operations: ['hr.get_payslip'], via: { field: 'id', operation: 'hr.get_person' } },
  ],
  mask: { iban: 'token', salary: 'redact' },
  maskText: { email: 'redact' },
};

function configWith(temp: object = { read: ['hr.*'] }) {
  const regions: Record<string, string> = { ana: 'EU', cy: 'EU', fay: 'EU', uma: 'US' };
  const keys = keysFor({
    ana: ['officer'],
    cy: ['clerk'],
    nobody: ['officer'],
    fay: ['officer', 'files'],
    tim: ['temp'],
    bo: ['admin'],
    val: ['approver', 'no_pay'],
    uma: ['approver', 'manager'],
  }).map((key) => ({
    ...key,
    attributes: key.subject in regions ? { region: regions[key.subject] } : {},
  }));
  const roles = {
    officer: { ...REGIONAL, writeUnattended: ['hr.*'] },
    clerk: { ...REGIONAL, write: ['hr.*'] },
    files: { unmaskable: ['hr.get_payslip'] },
    no_pay: { mask: { salary: 'redact' } },
    manager: { rows: [OWN_REGION] },
    temp,
  };
  const connectors = { hr: system.connector };
  // Here tokens are carried over from other sessions, where nothing vouches for them.
  const flows = { destinations: { 'hr.update_person': [] } };
  return {
    models: { default: { baseUrl: model.url, model: 'stand-in' } },
    tenants: {
      acme: { keys, roles, connectors, flows, agents: { helper: {} }, approvals: { holdMs: 0 } },
    },
  };
}

const exec = async (code: string, subject = 'ana') =>
  (await stack.session(subject, 'helper')).exec(code);
const valueOf = async (code: string, subject?: string) => {
  const cell = await exec(code, subject);
  expect(cell.error).toBeUndefined();
  return cell.value;
};
const writes = () => system.requests.filter(({ method }) => method !== 'GET');

async function decide(cell: Cell, subject: string, approve = true) {
  await stack.as(subject).decide(cell.approvalId!, { approve });
  return moveOn(stack.as('cy'), cell);
}

beforeAll(async () => {
  [system, model] = await Promise.all([staffSystem(), startModelServer()]);
  stack = await Stack.start(configWith());
});

beforeEach(() => {
  system.edits.clear();
  system.requests.length = 0;
  system.beforeReply = () => undefined;
});

describe('row scope', () => {
  it('holds for lists, their first rows and nested records', async () => {
    const value = await valueOf(`
people, team = bx.hr.get_people(), bx.hr.get_team()
[len(people), list({p["region"] for p in people}), [p["id"] for p in bx.hr.get_people.first(3)],
 team["lead"], [p["id"] for p in team["members"]], repr(people[0]["bonus"])]`);
    expect(value).toEqual([1200, ['EU'], [1, 3, 5], null, [1], "Decimal('0.1')"]);
  });

  it.each([
    ['bx.hr.get_person(id=2)', 'ana', 'outside your row scope'],
    ['bx.hr.get_people()', 'nobody', 'you have no attribute "region"'],
    ['bx.hr.update_person(id=2, region="EU")', 'ana', 'outside your row scope'],
    ['bx.hr.update_person(id=1, region="US")', 'ana', 'outside your row scope'],
    ['bx.hr.create_person(region="US")', 'ana', 'outside your row scope'],
    ['bx.hr.promote(id=2, region="EU")', 'ana', 'no read is known to show its record'],
    [
      'with bx.changes("x"): [bx.hr.update_person(id=n, grade=2) for n in (1, 2)]',
      'ana',
      'outside',
    ],
    ['bx.hr.get_people(orderby="Salary desc")', 'ana', 'sorts on a masked field'],
    ['bx.hr.get_people(iban="DE1")', 'ana', 'sorts on a masked field'],
    [
      'bx.hr.update_person(id=1, note=bx.hr.get_person(id=1)["note"])',
      'ana',
      'holds a masked value',
    ],
    ['bx.hr.get_payslip(id=2)', 'fay', 'outside your row scope'],
    ['bx.hr.get_payslip(id=1)', 'ana', 'a file, which cannot be masked'],
  ])('and masks deny %s to %s', async (code, subject, message) => {
    const { error } = await exec(code, subject);
    expect(error).toMatchObject({ code: 'denied', message: expect.stringContaining(message) });
    expect(writes()).toEqual([]);
  });

  it('lets a write stay within it', async () => {
    const code =
      '[bx.hr.update_person(id=1, grade=2)["grade"], bx.hr.create_person(region="EU")["region"]]';
    expect(await valueOf(code)).toEqual([2, 'EU']);
  });

  it("withholds an error's body if that holds a record outside it", async () => {
    const messageOf = async (other: number) =>
      (await exec(`bx.hr.update_person(id=1, sameDeskAs=${other})`)).error?.message;
    expect(await messageOf(3)).toContain('HTTP 409: {"message":"The desk is taken","by":{"id":3,');
    expect(await messageOf(2)).toMatch(/HTTP 409$/);
    expect(await stack.everythingStored()).not.toMatch(/by\W+id\W+2\b/);
  });

  it('is checked again after an approval', async () => {
    const waiting = await exec('bx.hr.update_person(id=1, grade=2)', 'cy');
    system.edits.set(1, { region: 'US' });
    expect((await decide(waiting, 'bo')).error?.code).toBe('denied');
    expect(writes()).toEqual([]);
  });
});

it('releases a file to a role that is allowed it, and to a caller with nothing to mask', async () => {
  for (const subject of ['fay', 'tim']) {
    expect(await valueOf('bx.hr.get_payslip(id=1).content.decode()', subject)).toBe('%PDF-1.7');
  }
});

describe('a token', () => {
  it('is restored for the system alone, also in another session', async () => {
    const token = await valueOf('bx.hr.get_people()[3]["iban"]');
    const value = await valueOf(`
token = "${token as string}"
found = [p["id"] for p in bx.hr.get_people(iban=token)]
stored = bx.hr.update_person(id=1, iban=token)
noted = bx.hr.update_person(id=3, note=token)
try: bx.hr.update_person(id=1, iban=token, grade=-1)
except bx.Error as e: failure = str(e)
[found, stored["iban"], stored["receipt"], noted["note"], failure]`);

    expect(token).toEqual(TOKEN);
    const failure = expect.stringContaining(`Account ${token as string} is closed; ask [***]`);
    expect(value).toEqual([[7], token, `Stored ${token as string}`, token, failure]);
    expect(Object.fromEntries(system.edits)).toEqual({
      1: { iban: personAt(7).iban },
      3: { note: token },
    });
    expect(await stack.everythingStored()).not.toMatch(/DE7{10}|8120000\d\d\b|@example\.com/i);
  });

  it('can be restored until the last session that was given it is erased', async () => {
    system.edits.set(1, { iban: 'DE4242424242' });
    const read = () => {
      model.script({ calls: ['bx.hr.get_person(id=1)["iban"]'] }, { text: 'Done' });
      return stack.as('ana').run({ agent: 'helper', goal: 'Read it' });
    };
    const [first, second] = [await read(), await read()];
    const find = () => exec(`bx.hr.get_people(iban="${first.cells[0]!.value as string}")`);
    // The search must not be given the token, or its own session would keep the value.
    system.edits.clear();

    await stack.as('bo').eraseRun(first.id);
    expect((await find()).value).toEqual([]);
    expect(system.requests.at(-1)!.url.searchParams.get('iban')).toBe('DE4242424242');

    await stack.as('bo').eraseRun(second.id);
    expect((await find()).error?.message).toContain('is not a known token');
    const batches = 'SELECT FROM vault_batches WHERE session_id = ANY ($1)';
    expect(await stack.sql(batches, [[first.sessionId, second.sessionId]])).toEqual([]);
  });
});

describe('an approval', () => {
  const RAISE =
    'bx.hr.update_person(id=1, salary=95123, iban=bx.hr.get_person(id=3)["iban"])["id"]';

  it("is shown under each viewer's masks, and approved only by one who sees all that changes", async () => {
    const waiting = await exec(RAISE, 'cy');
    const [bo, val, uma, cy] = await Promise.all(
      ['bo', 'val', 'uma', 'cy'].map((subject) =>
        stack.as(subject).getApproval(waiting.approvalId!),
      ),
    );
    const [was, will] = [personAt(1), personAt(3)];

    expect(bo).toMatchObject({
      viewer: { mayApprove: true, hiddenFields: [] },
      arguments: { salary: 95123, iban: will.iban },
      changes: [
        {
          before: { salary: was.salary, iban: was.iban, note: 'Ask [***]' },
          after: { salary: 95123, iban: will.iban, note: 'Ask [***]' },
        },
      ],
    });
    expect(val).toMatchObject({
      viewer: {
        mayApprove: false,
        mayReject: true,
        obstacle: 'hidden_fields',
        hiddenFields: ['salary'],
      },
      changes: [{ after: { salary: '***', iban: will.iban }, hiddenFields: ['salary'] }],
    });
    expect(uma).toMatchObject({
      viewer: { obstacle: 'hidden_rows' },
      changes: [{ outOfScope: true }],
    });
    expect(cy).toMatchObject({ viewer: { obstacle: 'own_request' }, arguments: { iban: TOKEN } });
    expect(JSON.stringify(val)).not.toMatch(/95123\b|812000001/);
    expect(JSON.stringify([uma!.changes, cy])).not.toMatch(/DE7777|812000001/);

    for (const subject of ['val', 'uma']) {
      await expect(decide(waiting, subject)).rejects.toMatchObject({ code: 'forbidden' });
    }
    expect((await decide(waiting, 'bo')).value).toBe(1);
    expect(system.edits.get(1)).toEqual({ salary: 95123, iban: will.iban });
    const sights = await stack.as('bo').audit({ cellId: waiting.id, kind: 'approval.revealed' });
    expect(sights.map(({ subject }) => subject).sort()).toEqual(['bo', 'val']);
  });

  it('finds the one hidden field in a change set of 500 rows', async () => {
    const waiting = await exec(
      `
with bx.changes("Regrade"):
    for n in range(1, 998, 2): bx.hr.update_person(id=n, grade=2)
    bx.hr.update_person(id=999, salary=None)`,
      'cy',
    );
    const val = stack.as('val');
    const { changes, viewer } = await val.getApproval(waiting.approvalId!);
    expect(changes.flatMap(({ hiddenFields }, index) => (hiddenFields ? index : []))).toEqual([
      499,
    ]);
    expect(viewer).toMatchObject({ mayApprove: false, hiddenFields: ['salary'] });

    const newest = await val.approvalsPage({ order: 'newest', brief: 'true', limit: 1 });
    expect(newest.items).toMatchObject([{ id: waiting.approvalId, changes: [], changeCount: 500 }]);
    expect((await decide(waiting, 'val', false)).error?.code).toBe('rejected');
  });

  it('covers the writes that wait at once, each of which then has its own outcome', async () => {
    const waiting = await exec(
      `
from concurrent.futures import ThreadPoolExecutor
def regrade(n):
    try: return bx.hr.update_person(id=n, grade=n - 2)["grade"]
    except bx.Error as e: return e.code
with ThreadPoolExecutor(4) as pool: grades = list(pool.map(regrade, [1, 2, 3, 5]))
grades`,
      'cy',
    );
    expect((await stack.as('val').getApproval(waiting.approvalId!)).changeCount).toBe(3);
    expect((await decide(waiting, 'val')).value).toEqual(['upstream_error', 'denied', 1, 3]);
  });
});

it('asks once for the writes of a Promise.all, also where each follows its own read', async () => {
  const cy = stack.as('cy');
  const { id } = await cy.createSession('helper');
  const code = `
const regrade = async (id) => bx.hr.updatePerson({ id, grade: (await bx.hr.getPerson({ id })).grade + 1 });
(await Promise.all(Array.from({ length: 20 }, (_, n) => regrade(2 * n + 1)))).map(({ grade }) => grade)`;
  const { json: waiting } = await stack.http('cy', `POST /v1/sessions/${id}/cells`, {
    language: 'javascript',
    code,
  });
  expect([(await cy.getApproval(waiting.approvalId)).changeCount, writes()]).toEqual([20, []]);
  expect((await decide(waiting, 'bo')).value).toEqual(Array(20).fill(2));
  expect(writes()).toHaveLength(20);
});

it('records a write that the proxy kept back as not sent, and asks nobody about it', async () => {
  const waiting = await exec('bx.hr.create_person(region="EU")', 'cy');
  await stack.as('bo').disableConnector('hr');
  const cell = await decide(waiting, 'bo').finally(() => stack.as('bo').enableConnector('hr'));
  expect(cell).toMatchObject({
    error: { code: 'connector_disabled' },
    changes: [{ status: 'not_sent' }],
  });
  expect(writes()).toEqual([]);
});

async function newcomer(roles: string[], attributes = {}) {
  const { id, secret } = await stack.as('bo').createKey({ subject: 'kim', roles, attributes });
  return { kim: new BxClient(stack.url, secret!), revoke: () => stack.as('bo').revokeKey(id) };
}

describe('revoking a key', () => {
  it('cancels its run, its cell that makes no call, and its request for approval', async () => {
    const { kim, revoke } = await newcomer(['clerk'], { region: 'EU' });
    const bo = stack.as('bo');
    const sessionId = async () => (await kim.createSession('helper')).id;
    model.script({ pause: new Promise(() => undefined) });
    const run = await kim.run({ agent: 'helper', goal: 'Think' }, { wait: false });
    const waiting = await kim.execute(await sessionId(), 'bx.hr.update_person(id=1, grade=2)');
    const sleeperId = await sessionId();
    kim.execute(sleeperId, 'import time\ntime.sleep(600)').catch(() => undefined);
    const sleeping = await eventually(
      async () => (await stack.sql(RUNNING_SLEEPER, [sleeperId]))[0],
    );

    await revoke();

    const ends = await Promise.all([runEnd(bo, run.id), moveOn(bo, waiting), moveOn(bo, sleeping)]);
    expect(ends.map(({ status }) => status)).toEqual(Array(3).fill('cancelled'));
    expect((await bo.getApproval(waiting.approvalId!)).status).toBe('void');
  });
});

describe('a running cell', () => {
  const READ_TWICE = `
def attempt(read):
    try: return bool(read())
    except bx.Error as e: return str(e)
[attempt(bx.hr.get_people), attempt(bx.hr.get_team)]`;

  /** Acts while the system holds back its first reply, and outlasts the proxy's recheck. */
  function duringFirstRequest(act: () => Promise<unknown>) {
    system.beforeReply = async () => {
      system.beforeReply = () => undefined;
      await Promise.all([act(), new Promise((resolve) => setTimeout(resolve, 300))]);
    };
  }

  it('gets nothing more, even of a list under way, once its key is revoked', async () => {
    const { kim, revoke } = await newcomer(['temp']);
    const session = await kim.createSession('helper');
    duringFirstRequest(revoke);
    const { id, status, value } = await kim.execute(session.id, READ_TWICE);

    // The sweep may cancel the cell before its calls are refused.
    const revoked = expect.stringContaining('key was revoked');
    if (status !== 'cancelled') expect(value).toEqual([revoked, revoked]);
    const records = await stack.as('bo').audit({ cellId: id });
    expect(records.filter(({ kind }) => kind === 'call.chunk')).toEqual([]);
    expect(records).not.toContainEqual(expect.objectContaining({ kind: 'call', outcome: 'ok' }));
  });

  it.each([2, 999_999])(
    'gets no reply about person %d that comes just after a revocation',
    async (person) => {
      const { kim, revoke } = await newcomer(['temp']);
      const session = await kim.createSession('helper');
      system.beforeReply = () => {
        system.beforeReply = async () => {
          system.beforeReply = () => undefined;
          await revoke();
        };
      };
      const { id } = await kim.execute(
        session.id,
        `bx.hr.get_person(id=1)\nbx.hr.get_person(id=${person})`,
      );

      const records = await stack.as('bo').audit({ cellId: id });
      const outcomes = records.filter(({ kind }) => kind === 'call').map(({ outcome }) => outcome);
      expect(outcomes.filter((outcome) => outcome === 'ok')).toHaveLength(1);
      // The sweep may cancel the cell before its call is refused.
      if ((await stack.as('bo').getCell(id)).status !== 'cancelled')
        expect(outcomes).toContain('denied');
    },
  );

  it('is stopped by a role that narrows, which then ends its session', async () => {
    const session = await stack.session('tim', 'helper');
    duringFirstRequest(() =>
      stack.reconfigure(configWith({ read: ['hr.*'], mask: { iban: 'redact' } })),
    );
    const narrowed = expect.stringContaining('rights have narrowed');
    expect((await session.exec(READ_TWICE)).value).toEqual([narrowed, narrowed]);
    await expect(session.exec('1')).rejects.toMatchObject({ code: 'permissions_changed' });
    expect(await valueOf('bx.hr.get_person(id=2)["iban"]', 'tim')).toBe('***');
  });
});

it('ends a run whose role narrows, before its next cell can print what it had fetched', async () => {
  const narrowed = Promise.withResolvers<void>();
  model.script(
    { calls: ['pay = bx.hr.get_person(id=2)["salary"]'] },
    { calls: ['print(pay)'], pause: narrowed.promise },
    { text: 'Done' },
  );
  const tim = stack.as('tim');
  const { id } = await tim.run({ agent: 'helper', goal: 'Find the pay' }, { wait: false });
  await eventually(() => model.requests.length === 2);

  await stack.reconfigure(configWith({ read: ['hr.*'], mask: { salary: 'redact' } }));
  narrowed.resolve();

  const { error, cells } = await runEnd(tim, id);
  expect([error?.code, cells.length]).toEqual(['permissions_changed', 1]);
});
