import type { Cell, NewScript } from '@bx/contract';
import { sessions } from '@bx/journal';
import { beforeAll, beforeEach, describe, expect, it } from '@jest/globals';
import { runBx } from '../support/bx-process.js';
import { startModelServer } from '../support/model-server.js';
import { keysFor, secretOf, Stack } from '../support/stack.js';
import { personAt, staffSystem } from '../support/staff-system.js';
import { openDatabase } from '../support/stored-data.js';
import { moveOn } from '../support/waits.js';

let stack: Stack;
let model: Awaited<ReturnType<typeof startModelServer>>;
let system: Awaited<ReturnType<typeof staffSystem>>;

const PAY = String(personAt(1).salary);
const READ_PAY = 'pay = bx.hr.get_person(id=1)["salary"]';
const OWN_REGION = {
  operations: ['hr.get_people', 'hr.get_person'],
  where: 'region == user.region',
};
const OWN_PAYSLIPS = {
  operations: ['hr.get_payslip'],
  via: { field: 'id', operation: 'hr.get_person' },
};
const WATCHER = ['approver', 'auditor'];

function configWith(late: object = {}) {
  const keys = keysFor({
    ana: ['officer'],
    cy: ['officer', 'no_pay'],
    una: ['officer', 'no_region'],
    eli: ['regional'],
    guest: [],
    bo: ['admin'],
    val: [...WATCHER, 'no_pay'],
    eve: [...WATCHER, 'own_region'],
    max: [...WATCHER, 'no_mail'],
    ida: [...WATCHER, 'no_shoes'],
    lee: [...WATCHER, 'late'],
  }).map((key) => ({ ...key, attributes: { region: 'EU' } }));
  const roles = {
    officer: { read: ['hr.*'], write: ['hr.*'] },
    regional: { read: ['hr.*'], rows: [OWN_REGION, OWN_PAYSLIPS], mask: { region: 'token' } },
    no_pay: { mask: { salary: 'redact' } },
    no_region: { mask: { region: 'redact' } },
    no_mail: { maskText: { email: 'redact' } },
    no_shoes: { mask: { shoe_size: 'redact' } },
    own_region: { rows: [OWN_REGION, OWN_PAYSLIPS] },
    late,
  };
  const connectors = { hr: system.connector };
  return {
    models: { default: { baseUrl: model.url, model: 'stand-in' } },
    tenants: {
      acme: { keys, roles, connectors, agents: { helper: {} }, approvals: { holdMs: 0 } },
    },
  };
}

const exec = async (code: string, subject = 'ana') =>
  (await stack.session(subject, 'helper')).exec(code);
const textOf = async (subject: string, path: string) =>
  (await stack.http(subject, `GET ${path}`)).text;

function runOf(
  code: string,
  { goal = 'Look it up', answer = 'Done.', sessionId = undefined as string | undefined } = {},
) {
  model.script({ calls: [code] }, { text: answer });
  return stack.as('ana').run({ agent: 'helper', goal, sessionId });
}

/** Why each viewer is refused the cell's content, for those who are. */
async function withheldFrom(
  { id }: Pick<Cell, 'id'>,
  viewers = ['bo', 'val', 'eve', 'max', 'ida'],
) {
  const seen = await Promise.all(viewers.map((viewer) => stack.as(viewer).getCell(id)));
  return Object.fromEntries(
    seen.flatMap(({ withheld }, place) =>
      withheld?.parts.includes('code') ? [[viewers[place], withheld.code]] : [],
    ),
  );
}

beforeAll(async () => {
  [system, model] = await Promise.all([staffSystem(), startModelServer()]);
  stack = await Stack.start(configWith());
});

beforeEach(() => system.edits.clear());

describe('a cell is withheld from exactly those whose own rules hide what its session saw', () => {
  const [FIELDS, ROWS, UNCHECKED] = ['hidden_fields', 'hidden_rows', 'unchecked'];

  it.each([
    ['ana', '6 * 7', {}],
    ['ana', 'bx.search("salary"), bx.describe("hr.get_person")', {}],
    ['ana', 'bx.hr.get_person(id=1)', { val: FIELDS, max: FIELDS }],
    ['ana', 'bx.hr.get_person(id=2)', { val: FIELDS, max: FIELDS, eve: ROWS }],
    ['ana', 'bx.hr.get_team()["name"]', { val: FIELDS, max: FIELDS, eve: ROWS }],
    ['ana', 'len(bx.hr.get_people())', { val: FIELDS, max: FIELDS, eve: ROWS }],
    [
      'ana',
      'bx.hr.get_payslip(id=1).content',
      { val: UNCHECKED, max: UNCHECKED, ida: UNCHECKED, eve: ROWS },
    ],
    ['ana', 'salary = 0\nsalary += 12\ndict(salary=salary, year=2026)', {}],
    ['ana', 'dict(salary=61250)', { val: FIELDS }],
    ['ana', 'dict(shoe_size="large")', { ida: FIELDS }],
    ['ana', '1 # For eva@example.com', { max: FIELDS }],
    ['cy', 'bx.hr.get_person(id=1)', { max: FIELDS }],
    ['eli', 'len(bx.hr.get_people())', { val: FIELDS, max: FIELDS }],
  ])('%s: %s', async (subject, code, expected) => {
    const cell = await exec(code, subject);
    expect(cell.error).toBeUndefined();
    expect(await withheldFrom(cell)).toEqual(expected);
    expect(await stack.as(subject).getCell(cell.id)).toEqual(cell);
    expect(await stack.as('bo').getCell(cell.id)).toEqual(cell);
  });

  it('also where the value is only in the early rows of a long list', async () => {
    system.edits.set(1, { shoeSize: 44 });
    expect(await withheldFrom(await exec('len(bx.hr.get_people())'), ['ida'])).toEqual({
      ida: FIELDS,
    });
  });

  it("also where it is only in an error's body", async () => {
    system.edits.set(3, { shoeSize: 44 });
    const waiting = await exec('bx.hr.update_person(id=1, sameDeskAs=3)');
    expect(await withheldFrom(waiting, ['ida'])).toEqual({});
    await stack.as('bo').decide(waiting.approvalId!, { approve: true });
    expect((await moveOn(stack.as('ana'), waiting)).error?.message).toContain('shoeSize');
    expect(await withheldFrom(waiting, ['ida'])).toEqual({ ida: FIELDS });
  });

  it('also by a mask that was added since', async () => {
    const cell = await exec(READ_PAY);
    expect(await withheldFrom(cell, ['lee'])).toEqual({});
    await stack.reconfigure(configWith({ mask: { iban: 'partial' } }));
    expect(await withheldFrom(cell, ['lee'])).toEqual({ lee: FIELDS });
  });

  it('by the parent that the cell has read, where the record itself does not say', async () => {
    const verdictOn = async (id: number) =>
      withheldFrom(await exec(`bx.hr.get_person(id=1), len(bx.hr.get_payslip(id=${id}).content)`), [
        'eve',
      ]);
    expect([await verdictOn(1), await verdictOn(2)]).toEqual([{}, { eve: ROWS }]);
  });

  it('also where the field that a rule needs was masked for the session', async () => {
    await stack.reconfigure(configWith({ rows: [{ ...OWN_REGION, where: 'region != "US"' }] }));
    expect(await withheldFrom(await exec('bx.hr.get_person(id=2)', 'una'), ['lee'])).toEqual({
      lee: ROWS,
    });
    expect(await withheldFrom(await exec('bx.hr.get_person(id=1)'), ['lee'])).toEqual({});
  });

  it('also in a session of an earlier release, whose masks covered less', async () => {
    const [clear, masked] = [await exec(READ_PAY), await exec(READ_PAY, 'cy')];
    const rights = {
      read: ['hr.*'],
      agentAllows: ['*'],
      parentsAllow: [],
      masks: { salary: 'redact' },
      textMasks: {},
      unmaskable: [],
      grants: [{ read: ['hr.*'], rows: [] }],
    };
    const ids = [clear.sessionId, masked.sessionId];
    const db = await openDatabase(stack.databaseUrl, stack.keyring);
    for (const id of ids) await sessions.setReadRights(db.tenant('acme'), id, rights as never);
    await db.close();
    expect(await withheldFrom(clear, ['val', 'eve'])).toEqual({ val: FIELDS });
    expect(await withheldFrom(masked, ['val', 'eve'])).toEqual({});
  });

  it('through forks, subagents and scripts, but not back from a fork', async () => {
    const ana = stack.as('ana');
    const source = await stack.session('ana', 'helper');
    const first = await source.exec('1');
    const early = await ana.forkSession(source.id);
    await source.exec(READ_PAY);
    const late = await ana.forkSession(source.id);

    await ana.saveScript({ name: 'pay', agent: 'helper', cells: [{ code: `${READ_PAY}\npay` }] });
    const asker = await exec('bx.scripts.pay()');
    model.script(
      { calls: [`${READ_PAY}\nbx.task(f"Spell {pay}")`] },
      { calls: ['1'] },
      { text: 'One' },
      { text: 'Done.' },
    );
    const parent = await ana.run({ agent: 'helper', goal: 'Delegate' });
    const child = await ana.getRun(parent.children[0]!.id);

    const clean = await stack.session('ana', 'helper');
    const untouched = await clean.exec('1');
    await ana.execute((await ana.forkSession(clean.id)).id, READ_PAY);

    const cells = [
      first,
      await ana.execute(late.id, 'pay'),
      asker,
      child.cells[0]!,
      await ana.execute(early.id, '2'),
      untouched,
    ];
    const verdicts = await Promise.all(cells.map((cell) => withheldFrom(cell, ['val'])));
    expect(verdicts.map(({ val }) => val)).toEqual([
      FIELDS,
      FIELDS,
      FIELDS,
      FIELDS,
      undefined,
      undefined,
    ]);
    for (const { id } of [parent, child])
      expect(await textOf('val', `/v1/runs/${id}`)).not.toContain(PAY);
  });

  it('and where the journal cannot tell, from all who have rules that the session had not', async () => {
    const session = await stack.session('cy', 'helper');
    await stack.http('cy', `PUT /v1/sessions/${session.id}/files/pay.csv`, 'salary\n5');
    const everyoneElse = { eve: UNCHECKED, max: UNCHECKED, ida: UNCHECKED };
    expect(await withheldFrom(await session.exec('1'))).toEqual(everyoneElse);
    expect((await stack.http('ida', `GET /v1/sessions/${session.id}/files`)).json.code).toBe(
      'withheld',
    );

    const kept = await runOf(`${READ_PAY}\npay`);
    await stack.as('bo').eraseRun((await runOf('1', { sessionId: kept.sessionId })).id);
    expect(await withheldFrom(kept.cells[0]!)).toEqual({ ...everyoneElse, val: UNCHECKED });
  });
});

describe('a run that saw a masked value', () => {
  let run: Awaited<ReturnType<typeof runOf>>;
  beforeAll(async () => {
    const code = `${READ_PAY}\nprint(pay)\nbx.save(str(pay), f"{pay}.txt")\nraise bx.Error(str(pay), "${PAY}")`;
    run = await runOf(code, { goal: `Is it ${PAY}?`, answer: `It is ${PAY}.` });
  });

  it('keeps its outline, and says what is withheld and why', async () => {
    const withheld = {
      code: 'hidden_fields',
      fields: ['salary'],
      message: expect.stringContaining('masked for you (salary)'),
    };
    const shown = await stack.as('val').getRun(run.id);
    expect(shown).toMatchObject({
      status: 'succeeded',
      goal: '[withheld]',
      usage: run.usage,
      withheld: { ...withheld, parts: expect.arrayContaining(['goal', 'answer']) },
      cells: [{ status: 'failed', code: '[withheld]', withheld }],
    });
    expect(JSON.stringify(shown)).not.toContain(PAY);
    expect(await stack.as('ida').getRun(run.id)).toEqual(run);
    expect(await textOf('val', `/v1/runs/${run.id}/events`)).toMatch(
      /run.started[^]*cell.finished[^]*run.finished/,
    );
  });

  it('gives its receipt and its files only to those with clearance', async () => {
    for (const path of [`/v1/runs/${run.id}/receipt`, `/v1/artifacts/${run.artifacts[0]!.id}`]) {
      const { json } = await stack.http('val', `GET ${path}`);
      expect(json).toMatchObject({ status: 403, code: 'withheld' });
      expect(await textOf('ida', path)).toContain(PAY);
    }
  });

  it('keeps every audit record, without its payload', async () => {
    const [all, shown] = await Promise.all(
      ['bo', 'val'].map((one) => stack.as(one).audit({ runId: run.id })),
    );
    const outline = ({ seq, kind, hash }: { seq: number; kind: string; hash: string }) => [
      seq,
      kind,
      hash,
    ];
    expect(shown!.map(outline)).toEqual(all!.map(outline));
    const call = shown!.find(({ kind }) => kind === 'call')!;
    expect(call).toMatchObject({ operation: 'hr.get_person', withheld: { parts: ['payload'] } });
    expect(JSON.stringify(shown) + (await textOf('val', `/v1/audit/${call.seq}`))).not.toContain(
      PAY,
    );
  });

  it('is explained on the command line', async () => {
    const env = { BX_URL: stack.url, BX_API_KEY: secretOf('val') };
    const { stderr, exitCode } = await runBx(['audit', 'export', '--run', run.id], { env });
    expect([exitCode, stderr]).toEqual([1, expect.stringContaining('masked for you (salary)')]);
  });
});

it('lets a search by business id find a record, but confirm no hidden value', async () => {
  system.edits.set(7, { id: 'P-7007', salary: 'S-9911' });
  system.edits.set(8, { id: 'P-8008' });
  const { sessionId } = await exec('[bx.hr.get_person(id=n) for n in (7, 7, 8)]');
  const search = async (viewer: string, id: string) => {
    const filter = `sessionId=${sessionId}&businessId=${id}`;
    const { json } = await stack.http(viewer, `GET /v1/audit?${filter}&limit=1`);
    const exported = await fetch(`${stack.url}/v1/audit/export?${filter}`, {
      headers: { authorization: `Bearer ${secretOf(viewer)}` },
    });
    return [
      json.items.length,
      json.nextCursor !== null,
      (await exported.text()).split('\n').length - 1,
    ];
  };
  expect(await search('val', 'p-7007')).toEqual([1, true, 2]);
  expect(await search('bo', '8')).toEqual([1, false, 1]);
  expect(await search('bo', 'P-8008')).toEqual([1, false, 1]);
  expect(await search('eve', 'P-8008')).toEqual([0, false, 0]);

  await stack.reconfigure(configWith({ mask: { id: 'redact' } }));
  expect(await search('lee', 'P-7007')).toEqual([0, false, 0]);
});

it('lets a search confirm no hidden value that was only typed', async () => {
  const { sessionId } = await exec('bx.hr.get_people(salary="S-7722")');
  const found = (viewer: string) => stack.as(viewer).audit({ sessionId, businessId: 'S-7722' });
  expect([(await found('bo')).length, (await found('val')).length]).toEqual([1, 0]);
});

describe('an approver without clearance', () => {
  it('judges the write under their own masks, without the code, the reason or the comments', async () => {
    const waiting = await exec(
      `${READ_PAY} # ${PAY}\nwith bx.changes(f"Earns {pay}"): bx.hr.update_person(id=1, grade=2)`,
    );
    const shown = await stack.as('val').getApproval(waiting.approvalId!);
    expect(shown).toMatchObject({
      code: '[withheld]',
      reason: '[withheld]',
      withheld: { code: 'hidden_fields' },
      viewer: { mayApprove: true },
      changes: [{ before: { grade: 1, salary: '***' }, after: { grade: 2 } }],
    });

    const decided = await stack
      .as('val')
      .decide(waiting.approvalId!, { approve: true, comment: 'Fine' });
    expect(decided.decisions).toMatchObject([{ comment: 'Fine' }]);
    expect((await stack.as('max').getApproval(waiting.approvalId!)).decisions).toMatchObject([
      { subject: 'val', comment: '[withheld]' },
    ]);
    expect((await moveOn(stack.as('ana'), waiting)).status).toBe('succeeded');
    expect(
      JSON.stringify([shown, decided]) + (await textOf('val', '/v1/approvals?brief=true')),
    ).not.toContain(PAY);
  });

  it('is not shown a hidden value that the code put into another field, and cannot sign for it', async () => {
    const waiting = await exec(
      `${READ_PAY}\nbx.hr.update_person(id=3, grade=2, remark=f"Earned {pay:,} before")`,
    );
    const val = stack.as('val');
    expect(await val.getApproval(waiting.approvalId!)).toMatchObject({
      arguments: { grade: 2, remark: '***' },
      changes: [{ after: { grade: 2, remark: '***' } }],
      viewer: { obstacle: 'hidden_fields', hiddenFields: ['remark'] },
    });
    await expect(val.decide(waiting.approvalId!, { approve: true })).rejects.toThrow('(remark)');
  });

  it.each([
    [84247.02, 'f"was {pay:,.0f}"', '***'],
    [84247.02, '"was 84.247,02"', '***'],
    [84247.02, 'pay + 1', '***'],
    [1200, 'f"was {pay}"', '***'],
    [1200, '"order 1250 more"', 'order 1250 more'],
    [99.5, '100', 100],
  ])('with a hidden %d, is shown %s as %s', async (salary, remark, shown) => {
    system.edits.set(1, { salary });
    const waiting = await exec(`${READ_PAY}\nbx.hr.update_person(id=1, remark=${remark})`);
    expect((await stack.as('val').getApproval(waiting.approvalId!)).arguments?.remark).toBe(shown);
  });

  it('is not shown a goal that quotes a record which the code never read', async () => {
    const goalFor = async (goal: string) => {
      const { id, cells } = await runOf('bx.hr.update_person(id=1, grade=2)', { goal });
      const val = stack.as('val');
      return [(await val.getRun(id)).goal, (await val.getApproval(cells[0]!.approvalId!)).goal];
    };
    expect(await goalFor(`Promote whoever gets ${PAY}`)).toEqual(['[withheld]', '[withheld]']);
    expect(await goalFor('Promote 1 in 2027')).toEqual(['Promote 1 in 2027', 'Promote 1 in 2027']);
  });

  it('is not shown what only the rehearsal has read or planned', async () => {
    const other = String(personAt(3).salary);
    const waiting = await exec(`bx.hr.create_person(region="EU")
bx.hr.create_person(region="EU", remark=bx.hr.get_person(id=3)["salary"])
bx.hr.update_person(id=1, grade=2)`);
    expect(JSON.stringify(await stack.as('ida').getApproval(waiting.approvalId!))).toContain(other);
    for (const path of [
      `approvals/${waiting.approvalId}`,
      `cells/${waiting.id}`,
      `audit?cellId=${waiting.id}`,
    ]) {
      expect(await textOf('val', `/v1/${path}`)).not.toMatch(new RegExp(`${other}|${PAY}`));
    }
  });

  it('reads code that was never given the record, but not the record', async () => {
    const waiting = await exec('bx.hr.update_person(id=1, grade=2)');
    const val = stack.as('val');
    expect(await val.getApproval(waiting.approvalId!)).toMatchObject({ code: waiting.code });
    const cell = await val.getCell(waiting.id);
    expect(cell).toMatchObject({ code: waiting.code, withheld: { parts: ['changes'] } });
    expect(JSON.stringify([cell, await val.audit({ cellId: waiting.id })])).not.toContain(PAY);
    const recordsFor = (viewer: string) =>
      stack.as(viewer).audit({ cellId: waiting.id, kind: 'call' });
    expect(await recordsFor('ida')).toEqual(await recordsFor('bo'));
  });

  it("is not shown code that spells out a masked value, even under the requester's own masks", async () => {
    const waiting = await exec('bx.hr.update_person(id=1, salary=95123)', 'cy');
    expect(await withheldFrom(waiting, ['val', 'ida'])).toEqual({ val: 'hidden_fields' });
  });
});

describe('a saved script', () => {
  const save = async (name: string, code: string, more: Partial<NewScript> = {}) =>
    stack.as('ana').saveScript({ name, runId: (await runOf(code)).id, ...more });
  const namesFor = async (subject: string) =>
    (await stack.http(subject, 'GET /v1/scripts')).json.items.map(
      ({ name }: { name: string }) => name,
    );

  beforeAll(async () => {
    await save('grade', 'bx.hr.get_person(id=1)["grade"]');
    await save('earns', `${READ_PAY}\npay == ${PAY}`, { description: `Is it ${PAY}?` });
  });

  it('does not exist for those who may neither use nor audit it', async () => {
    expect(await namesFor('guest')).toEqual([]);
    expect(await namesFor('val')).toEqual(expect.arrayContaining(['earns', 'grade']));
    for (const route of [
      'GET /v1/scripts/grade',
      'GET /v1/scripts/grade/versions',
      'GET /v1/scripts/grade?version=9',
      'POST /v1/scripts/grade/runs',
      'GET /v1/scripts/grades',
    ]) {
      const { json } = await stack.http('guest', route);
      expect(json).toMatchObject({
        status: 404,
        detail: expect.stringMatching(/that you may use\.$/),
      });
    }
    expect((await exec('bx.scripts.grade()', 'guest')).error?.code).toBe('unknown_operation');
  });

  it('serves those with masks, unless it quotes what their masks hide', async () => {
    const cy = stack.as('cy');
    expect((await cy.runScript('grade')).output).toBe(1);
    expect(await cy.getScript('earns')).toMatchObject({
      cells: [{ code: '[withheld]' }],
      withheld: { fields: ['salary'] },
    });
    await expect(cy.runScript('earns')).rejects.toMatchObject({ code: 'withheld' });
    expect((await exec('bx.scripts.earns()', 'cy')).error?.code).toBe('denied');
    const found = String((await exec('str(bx.search(""))', 'cy')).value);
    expect([found.includes('scripts.grade'), found.includes('scripts.earns')]).toEqual([
      true,
      false,
    ]);
    expect(await textOf('cy', '/v1/scripts')).not.toContain(PAY);
    expect((await stack.as('ida').getScript('earns')).cells[0]!.code).toContain(PAY);
  });

  it('takes what it quotes into the sessions that run it, and into no prompt', async () => {
    await save('constant', READ_PAY, { cells: [{ code: `print(${PAY})` }] });
    const { cells } = await stack.as('ana').runScript('constant');
    expect(await withheldFrom(cells[0]!, ['val', 'ida'])).toEqual({ val: 'hidden_fields' });

    await runOf('1');
    const prompt = JSON.stringify(model.requests[0]);
    expect([prompt.includes('earns'), prompt.includes(PAY)]).toEqual([true, false]);
  });

  it('still serves them once the journal of its run has expired, if it quotes nothing', async () => {
    const { runId } = await stack.as('ana').getScript('grade');
    const { sessionId } = await stack.as('ana').getRun(runId!);
    await stack.as('bo').eraseRun((await runOf('1', { sessionId })).id);
    expect((await stack.as('cy').runScript('grade')).output).toBe(1);
  });
});
