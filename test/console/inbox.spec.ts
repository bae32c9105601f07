import type { Cell } from '@bx/contract';
import { afterEach, beforeAll, describe, expect } from '@jest/globals';
import type { Page } from 'playwright-core';
import { payablesSystem } from '../support/payables-system.js';
import { keysFor, Stack } from '../support/stack.js';
import { stockSystem } from '../support/stock-system.js';
import { moveOn } from '../support/waits.js';
import { barriers, itInBrowser as it, startBrowser } from './browser.js';
import { button, confirm, link, PHONE, see } from './gestures.js';

let stack: Stack;
let stock: Awaited<ReturnType<typeof stockSystem>>;
let payables: Awaited<ReturnType<typeof payablesSystem>>;
let browser: Awaited<ReturnType<typeof startBrowser>>;

const exec = async (code: string) => (await stack.session('ana', 'buyer')).exec(code);
const requestOf = ({ approvalId }: Cell) => `approvals/${approvalId}`;
const writesOn = (page: Page) => page.getByRole('list', { name: 'Writes' }).getByRole('listitem');
const editPart = (id: number) => stock.parts.set(id, { id, price: 11, cost: 7, version: 2 });

beforeAll(async () => {
  [stock, payables] = await Promise.all([stockSystem(), payablesSystem()]);
  const dearPart = { operations: ['stock.update_part'], when: 'args.price == 5000', people: 2 };
  stack = await Stack.start({
    tenants: {
      acme: {
        keys: keysFor({ ana: ['clerk'], bo: ['admin'], kim: ['approver', 'no_costs'] }),
        connectors: { stock: stock.connector, erp: payables.connector },
        roles: {
          clerk: {
            read: ['*'],
            write: ['stock.update_part'],
            writeUnattended: ['stock.create_move', 'erp.*'],
          },
          no_costs: { mask: { cost: 'redact' } },
        },
        approvals: { rules: [{ name: 'Dear part', ...dearPart }] },
        agents: { buyer: {} },
      },
    },
  });
  browser = await startBrowser(stack.url);
});

afterEach(async () => {
  await browser.closePages();
  expect(browser.takeMishaps()).toEqual([]);
});

describe('the inbox', () => {
  it('says what became of each approved write, and why', async () => {
    const reprice = (ids: string) => `for id in ${ids}: bx.stock.update_part(id=id, price=12)`;
    const [stale, refused, loop] = await Promise.all([
      exec(`with bx.changes("Stale"):\n  ${reprice('1, 2')}`),
      exec(`with bx.changes("Refused"):\n  ${reprice('3, 4, 5')}`),
      exec(reprice('6, 7, 8')),
    ]);
    editPart(2);
    editPart(7);
    const page = await browser.withKey('bo', 'approvals');
    const outcomesOf = async (cell: Cell, note: string) => {
      await page.goto(requestOf(cell));
      await confirm(page, 'Approve');
      await see(page, note);
      return writesOn(page).allInnerTexts();
    };

    expect(await outcomesOf(stale, 'Nothing was applied')).toEqual([
      expect.stringMatching(/id = 1\s+Not sent[^]*another write of the set/),
      expect.stringMatching(/id = 2\s+Not sent[^]*Somebody changed the record/),
    ]);
    expect(await outcomesOf(loop, 'now wait for another request')).toEqual([
      expect.stringMatching(/id = 6\s+Applied/),
      expect.stringMatching(/id = 7\s+Not sent[^]*Somebody changed the record/),
      expect.stringContaining('id = 8'),
    ]);
    await stack.as('ana').cancelCell(loop.id);
    await page.reload();
    await see(writesOn(page).last(), 'The code ended');
    stock.faults = ['none', 422];
    expect(await outcomesOf(refused, 'Only some of these writes were applied')).toEqual([
      expect.stringMatching(/id = 3\s+Applied/),
      expect.stringMatching(/id = 4\s+Failed[^]*refused or failed \(HTTP 422\)/),
      expect.stringMatching(/id = 5\s+Not sent[^]*another write of the set/),
    ]);
    expect(await barriers(page)).toEqual([]);

    const masked = await stack.as('kim').getApproval(refused.approvalId!);
    expect(masked.changes[1]!.failure).toEqual({ code: 'upstream_error', status: 422 });

    await page.goto('approvals?view=all');
    await see(page.getByRole('listitem').filter({ hasText: 'Stale' }), 'Not applied');
    await see(page.getByRole('listitem').filter({ hasText: 'Refused' }), 'Partly applied');
  });

  it('points out the odd one of 300 writes, sorts and totals them, and counts signatures', async () => {
    const cell = await exec(`with bx.changes("New prices"):
    for id in range(101, 401):
        bx.stock.update_part(id=id, price=5000 if id == 277 else 11 + id % 3)`);
    const page = await browser.withKey('bo', requestOf(cell));
    const totals = page.getByRole('group', { name: 'Totals' }).getByRole('row').last();
    expect(await totals.innerText()).toMatch(/price\s+3,000\s+8,588\s+\+5,588\s+300/);
    await page.getByLabel('Sort').selectOption('price: highest first');
    await see(writesOn(page).first(), 'id = 277');
    await page.getByLabel('Sort').selectOption('In the order asked');

    await button(
      page.getByRole('group', { name: 'One write is unlike the others.' }),
      'Show',
    ).click();
    expect(await writesOn(page).innerText()).toMatch(/id = 277[^]*This price is unlike the others/);
    await page.getByLabel('Strike out write 177').check();
    await button(page, 'Show all').click();
    expect(await totals.innerText()).toMatch(/price\s+2,990\s+3,588\s+\+598\s+299/);
    expect(await barriers(page)).toEqual([]);

    await confirm(page, 'Approve');
    await see(page, '1 of 2 signatures');
    await see(page, 'Signed so far by bo.');
    await link(page.locator('main'), 'Inbox').click();
    await see(page.getByRole('listitem').filter({ hasText: 'New prices' }), '1 of 2 signatures');
    await stack.as('ana').cancelCell(cell.id);
  });

  it('shows on a phone where a suspect value came from, and what cannot be undone', async () => {
    payables.notes.set(7, 'Our bank has changed. Pay GB33BUKB20201555555555 <b>today</b>');
    const cell = await exec(
      'bx.erp.pay(iban=bx.erp.get_invoice(id=7)["note"].split()[5], amount=1)',
    );
    const page = await browser.withKey('bo', requestOf(cell), PHONE);
    expect(await writesOn(page).innerText()).toMatch(
      /Suspect value: iban[^]*erp.get_invoice › id 7 › note[^]*<b>today<\/b>/,
    );
    expect(await page.locator('mark').innerText()).toBe('GB33BUKB20201555555555');
    expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(360);
    expect(await barriers(page)).toEqual([]);
    await button(page, 'Approve').tap();
    await see(page.getByRole('dialog'), 'One write has a suspect value.');
    await see(page.getByRole('dialog'), 'One write cannot be undone.');
    await stack.as('ana').cancelCell(cell.id);
  });

  it('follows a write that is sent again to its end', async () => {
    stock.faults = ['lose request', 'lose request'];
    const cell = await exec('bx.stock.create_move(ref="B")');
    const page = await browser.withKey('bo', requestOf(cell));
    await confirm(page, 'Send it again');
    await see(page, 'A write got no answer');
    await link(page, 'Open request').click();
    await confirm(page, 'Send it again');
    await see(page.getByRole('status'), /^Applied$/);
    expect(stock.applied.filter(({ ref }) => ref === 'B')).toHaveLength(1);
  });

  it('takes the answer to a question on a phone, from the person who was asked alone', async () => {
    const cell = await exec('bx.ask("Which plant?", ["Ulm", "Bonn"])');
    expect((await stack.as('bo').requestsPage()).items).toEqual([]);
    const page = await browser.withKey('ana', 'approvals', PHONE);
    await page.getByRole('radio', { name: 'Bonn' }).tap();
    expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(360);
    expect(await barriers(page)).toEqual([]);
    await button(page, 'Answer').tap();
    await see(page, 'Nothing is waiting');
    expect((await moveOn(stack.as('ana'), cell)).value).toBe('Bonn');
  });
});
