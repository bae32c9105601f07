import { afterEach, beforeAll, describe, expect } from '@jest/globals';
import type { Page } from 'playwright-core';
import { demoErp } from '../support/demo-erp.js';
import { eventually } from '../support/eventually.js';
import { serve } from '../support/http-server.js';
import { startModelServer } from '../support/model-server.js';
import { keysFor, Stack } from '../support/stack.js';
import { stockSystem } from '../support/stock-system.js';
import { moveOn, runEnd } from '../support/waits.js';
import { barriers, itInBrowser as it, settled, startBrowser } from './browser.js';
import { button, confirm, link, PHONE, runCode, see } from './gestures.js';

const GOAL = 'Raise the prices of parts 4711 and 4712';
const RAISE = `with bx.changes("New price list"):
    for id in (4711, 4712):
        bx.stock.update_part(id=id, body={"price": bx.stock.get_part(id=id)["price"] + 115})`;

let stack: Stack;
let stock: Awaited<ReturnType<typeof stockSystem>>;
let model: Awaited<ReturnType<typeof startModelServer>>;
let browser: Awaited<ReturnType<typeof startBrowser>>;
/** The pages that the tests have filled, which the last inspects on a phone. */
const visited: string[] = [];

const placeOf = (page: Page) => page.url().split('/console/')[1]!;

let shots = 0;
async function photograph(page: Page) {
  const folder = process.env.BX_SCREENSHOTS;
  const name = `${++shots}-${/\w+/.exec(placeOf(page))![0]}.png`;
  if (folder) await page.screenshot({ path: `${folder}/${name}`, fullPage: true });
}

async function inspect(page: Page) {
  expect([placeOf(page), await barriers(page)]).toEqual([placeOf(page), []]);
  await photograph(page);
}

async function inspectLater(page: Page) {
  visited.push(placeOf(page));
  await photograph(page);
}

/** A stand-in for a system with its own OAuth provider, at which everyone agrees at once. */
function crmSystem() {
  return serve(({ url: { pathname, searchParams } }, response) => {
    if (pathname === '/token') return { access_token: 'token-of-ana', token_type: 'Bearer' };
    if (pathname !== '/authorize') return { name: 'Ana' };
    const answer = new URLSearchParams({ code: 'agreed', state: searchParams.get('state')! });
    response.writeHead(303, { location: `${searchParams.get('redirect_uri')}?${answer}` }).end();
  });
}

beforeAll(async () => {
  const [erp, crm] = await Promise.all([demoErp(), crmSystem()]);
  [stock, model] = await Promise.all([stockSystem(), startModelServer()]);
  const configAt = (bxUrl: string) => ({
    models: { default: { baseUrl: model.url, model: 'stand-in' } },
    tenants: {
      acme: {
        keys: keysFor({ ana: ['analyst'], bo: ['admin'], rui: ['auditor', 'no_prices'] }),
        connectors: {
          erp: erp.connector,
          stock: stock.connector,
          crm: {
            baseUrl: crm.url,
            http: { get_me: { effect: 'read', method: 'GET', path: '/me' } },
            auth: {
              ...{ type: 'user-oauth', clientId: 'bx', clientSecret: 'crm-secret', bxUrl },
              ...{ authorizeUrl: `${crm.url}/authorize`, tokenUrl: `${crm.url}/token` },
              scope: 'crm.read',
            },
          },
        },
        roles: {
          analyst: { read: ['*'], write: ['stock.*'] },
          buyer: {
            read: ['erp.get_order*', 'erp.get_supplier*'],
            writeUnattended: ['erp.update_order'],
            mask: { bank_account: 'token' },
            maskText: { email: 'redact' },
            rows: [{ operations: ['erp.get_order*', 'erp.update_order'], where: 'amount < 9000' }],
          },
          no_prices: { mask: { price: 'redact', amount: 'redact' } },
        },
        approvals: {
          rules: [{ name: 'Second look', operations: ['erp.update_order'], role: 'approver' }],
        },
        flows: { confidential: [{ operations: ['erp.get_supplier*'], notTo: ['crm.*'] }] },
        agents: { helper: {}, reader: { allow: ['erp.get_order'] } },
      },
    },
  });
  stack = await Stack.start(configAt('https://bx.example'));
  await stack.reconfigure(configAt(stack.url));
  browser = await startBrowser(stack.url);
});

afterEach(async () => {
  await browser.closePages();
  expect(browser.takeMishaps()).toEqual([]);
});

describe('the console', () => {
  it('says what a page lacks, and why it could not be loaded', async () => {
    const page = await browser.withKey('bo', 'sessions');
    await see(page, 'No sessions yet');
    await link(page, 'Scripts').click();
    await see(page, 'No scripts yet');
    await page.route('**/v1/schedules*', (route) =>
      route.fulfill({ status: 500, json: { code: 'internal', detail: 'It broke' } }),
    );
    await link(page, 'Schedules').click();
    await see(page, 'Something went wrong');
    await page.unrouteAll();
    await button(page, 'Try again').click();
    await see(page, 'No schedules yet');
    await link(page, 'Record story').click();
    await page.getByLabel('Record id').fill('PO/1');
    await page.keyboard.press('Enter');
    await see(page, 'Nothing through bx has touched PO/1');
    await inspect(page);
  });

  it('undoes a run, leaves alone what has changed since, and tells the record’s story', async () => {
    const [ana, bo] = [stack.as('ana'), stack.as('bo')];
    model.script({ calls: [RAISE] }, { text: 'They are raised.' });
    const run = await ana.run({ agent: 'helper', goal: GOAL });
    await bo.decide(run.cells[0]!.approvalId!, { approve: true, comment: 'Agreed at 125' });
    await runEnd(ana, run.id);
    stock.parts.set(4712, { ...stock.partAt(4712), price: 130, version: 9 });

    const page = await browser.withKey('ana', `runs/${run.id}`);
    await confirm(page, 'Undo run');
    await see(page, 'Nothing is undone until someone approves');
    expect(stock.partAt(4711).price).toBe(125);
    const request = await link(page, 'Open request').getAttribute('href');
    await bo.decide(request!.split('/').at(-1)!, { approve: true });
    await eventually(() => stock.partAt(4711).price === 10);
    await page.reload();
    await see(page, 'One write was undone');
    await see(page.locator('section', { hasText: 'the record has changed since' }), '4712');
    expect(stock.partAt(4712).price).toBe(130);
    await inspectLater(page);

    await link(page, /^Run$/).click();
    await confirm(page, 'Undo cell');
    await see(page, 'Nothing was undone');
    await see(page, 'Another undo has taken it back');

    const auditor = await browser.withKey('bo', 'story');
    await auditor.getByLabel('Record id').fill(' 4711 ');
    await auditor.keyboard.press('Enter');
    const raise = auditor.locator('section', { hasText: GOAL });
    expect(await raise.innerText()).toMatch(
      /ana read it.*ana asked for approval.*bo decided\s+Approved\s+“Agreed at 125”.*ana changed it/s,
    );
    expect(await raise.locator('del, ins').allInnerTexts()).toEqual(['10', '125']);
    await button(raise, 'Code').click();
    await see(raise, 'New price list');
    await inspectLater(auditor);
    await auditor.getByLabel('Hide reads').click();
    await raise.getByText('ana read it').first().waitFor({ state: 'detached' });
    await see(raise, 'ana changed it');

    const told = await stack.as('rui').storyPage('4711');
    const whole = await bo.storyPage('4711');
    expect(told.items.map(({ kind }) => kind)).toEqual(whole.items.map(({ kind }) => kind));
    expect(JSON.stringify(told)).not.toMatch(/"price":|Agreed|Raise the/);
    const masked = await browser.withKey('rui', 'story?id=4711');
    await see(masked, 'The goal, code, comments and changes are withheld');
    await inspect(masked);
  });

  it('lists sessions, reopens one, and forks it from an earlier cell', async () => {
    const session = await stack.session('ana', 'helper');
    await session.exec('total = 41 # first count');
    await session.exec('total += 1');
    const page = await browser.withKey('ana', 'sessions');
    await link(page, GOAL).waitFor();
    await link(page, /^Undo run /).waitFor();
    await inspectLater(page);
    await link(page, 'total = 41').click();
    await page.getByRole('article', { name: 'Cell 2' }).waitFor();
    await inspectLater(page);

    const print = async (expected: string) => {
      await runCode(page, 'print("it is", total)');
      await see(page, expected);
    };
    await link(page, 'Reopen').click();
    await print('it is 42');
    await page.goto(`sessions/${session.id}`);
    await button(page.getByRole('article', { name: 'Cell 1' }), 'Fork from here').click();
    await print('it is 41');

    await page.goto(`sessions/${session.id}`);
    await confirm(page, 'End session');
    await see(page, 'not reopened or forked');
    expect(await link(page, 'Reopen').count()).toBe(0);
    const ended = await stack.as('bo').sessionsPage({ status: 'ended', subject: 'ana' });
    expect(ended.items[0]?.id).toBe(session.id);
    const listed = await stack.as('rui').sessionsPage({ titles: true });
    expect(JSON.stringify(listed)).not.toContain(GOAL);
  });

  it('runs a version of a script with arguments, and schedules it with a history', async () => {
    const ana = stack.as('ana');
    for (const word of ['first', 'second']) {
      await ana.saveScript({
        ...{ name: 'part_price', agent: 'helper', description: 'The price of one part' },
        cells: [{ code: `part = 4711\nprint("${word}", part)\nbx.stock.get_part(id=1)["price"]` }],
        parameters: [{ name: 'part' }],
      });
    }
    const page = await browser.withKey('ana', 'scripts', { timezoneId: 'Asia/Shanghai' });
    await link(page, 'part_price').waitFor();
    await inspectLater(page);
    await link(page, 'part_price').click();
    await page.getByText('Changes since version 1').click();
    expect(await page.locator('[data-mark=added]').innerText()).toContain('second');
    await link(page, 'Version 1').click();
    await see(page, 'Version 1, not the latest');

    const dialog = page.getByRole('dialog');
    await button(page, 'Run').click();
    await dialog.getByLabel('part').fill('1.5');
    await page.keyboard.press('Enter');
    await see(dialog, 'Enter a whole number');
    await dialog.getByLabel('part').fill('9007199254740993');
    await page.keyboard.press('Enter');
    await see(page, 'first 9007199254740993');

    await page.goto('scripts/part_price');
    await button(page, 'Schedule').click();
    await dialog.getByLabel('part').fill('77');
    await dialog.getByLabel('Repeats').selectOption('Every week');
    await dialog.getByLabel('Weekday').selectOption('Friday');
    await dialog.getByLabel('Time of day').fill('18:30');
    await inspect(page);
    await button(dialog, 'Create schedule').click();
    await see(page, 'Every Friday at 18:30');
    expect(await ana.schedules()).toMatchObject([
      { cron: '30 18 * * FRI', timezone: 'Asia/Shanghai', version: 2, arguments: { part: 77 } },
    ]);
    await button(page, 'Pause').click();
    await button(page, 'Resume').waitFor();
    await confirm(page, 'Run now');
    const tick = page.getByRole('row', { name: /Succeeded.*Started by hand/ });
    await tick.waitFor();
    await inspectLater(page);
    await tick.getByRole('link').click();
    await see(page, 'second 77');
    await link(page, 'part_price v2').click();
    await see(page, 'Every Friday at 18:30');
    await inspectLater(page);

    await link(page, 'Schedules').click();
    await button(page, 'Schedule a goal').click();
    await dialog.getByLabel('Goal').fill('Report late orders');
    await dialog.getByLabel('Repeats').selectOption('Cron expression');
    await dialog.getByRole('textbox', { name: 'Cron expression' }).fill('0 0 29 2 *');
    await page.keyboard.press('Enter');
    await see(page, 'It has not run yet');
    await confirm(page, 'Delete');
    await link(page, 'part_price v2').waitFor();
    await inspectLater(page);
    expect(await ana.schedules()).toHaveLength(1);
  });

  it('shows what a role can see, as calls are then judged', async () => {
    const page = await browser.withKey('bo', 'access?role=buyer');
    const operation = (name: string) =>
      page.getByRole('listitem').filter({ has: button(page, name) });
    expect(await operation('erp.get_suppliers').innerText()).toMatch(
      /Masked\s+bank_account.*Then denied\s+crm\.\*/s,
    );
    expect(await operation('erp.update_order').innerText()).toMatch(/amount < 9000.*Second look/s);
    await see(page, 'Email addresses in any text');
    await inspectLater(page);

    await page.getByText('no_prices', { exact: true }).last().click();
    await see(operation('erp.get_orders'), /^amount$/);
    await page.getByLabel('Agent').selectOption('reader');
    await see(page, 'May read · 1');
    await page.getByText(/^Denied · /).click();
    await see(operation('erp.get_suppliers'), 'Denied');

    const { secret } = await stack.as('bo').createKey({ subject: 'lin', roles: ['buyer'] });
    const asBuyer = { authorization: `Bearer ${secret}` };
    const usable = (await stack.http('', 'GET /v1/catalog', undefined, asBuyer)).json.items;
    const shown = await stack.as('bo').operationAccessPage({ role: 'buyer' });
    expect(usable).toMatchObject(shown.items.map(({ name, access }) => ({ name, access })));
  });

  it('shows a connector’s errors and switch, and a person’s own grants', async () => {
    const session = await stack.session('ana', 'helper');
    stock.faults.push(401);
    const write = await session.exec('bx.stock.update_part(id=5, body={"price": 1})');
    await stack.as('bo').decide(write.approvalId!, { approve: true });
    await moveOn(stack.as('ana'), write);

    const admin = await browser.withKey('bo', 'connectors');
    const card = admin.getByRole('article', { name: 'stock' });
    await see(card, 'Failing');
    await card.getByRole('row', { name: /status 401 .* stock.update_part ana/ }).waitFor();
    await button(card, 'Turn off').click();
    await admin.getByLabel('Reason').fill('Its password has expired');
    await admin.keyboard.press('Enter');
    await see(card, 'Turned off by bo');
    await inspectLater(admin);
    await confirm(admin, 'Turn on');
    await eventually(async () => !(await session.exec('bx.stock.get_part(id=5)')).error);
    await admin.reload();
    await see(card, 'Answering');

    const waiting = await session.exec('bx.crm.get_me()');
    const page = await browser.withKey('ana', 'connectors');
    await see(page, 'You have connected no account');
    expect(await page.getByRole('article').count()).toBe(0);
    await page.goto(String(waiting.requests![0]!.arguments.url));
    await see(page, 'Your account is connected');
    await page.goto('connectors');
    await page.getByRole('row', { name: /crm .*crm.read/ }).waitFor();
    await inspect(page);
    await confirm(page, 'Disconnect');
    await see(page, 'You have connected no account');
  });

  it('fits each of those pages on a phone, in Chinese', async () => {
    const page = await browser.withKey('bo', 'story', { ...PHONE, locale: 'zh-CN' });
    expect(visited.length).toBeGreaterThan(0);
    for (const place of visited) {
      await page.goto(place, { waitUntil: 'networkidle' });
      await settled(page);
      expect([place, await page.evaluate('document.documentElement.scrollWidth')]).toEqual([
        place,
        PHONE.viewport.width,
      ]);
      await inspect(page);
    }
  });
});
