import { afterEach, beforeAll, describe, expect } from '@jest/globals';
import type { Page } from 'playwright-core';
import { eventually } from '../support/eventually.js';
import { serve } from '../support/http-server.js';

import { moveOn, runEnd } from '../support/waits.js';
import { barriers, itInBrowser as it, startBrowser } from './browser.js';
import { ANALYSIS, BROKEN_ANALYSIS, type Company, postpone, startCompany } from './company.js';
import { button, confirm, downloadBy, link, PHONE, runCode, see } from './gestures.js';

let company: Company;
let browser: Awaited<ReturnType<typeof startBrowser>>;

const exec = async (code: string) => (await company.stack.session('ana', 'buyer')).exec(code);

beforeAll(async () => {
  company = await startCompany();
  browser = await startBrowser(company.stack.url);
});

afterEach(async () => {
  await browser.closePages();
  expect(browser.takeMishaps()).toEqual([]);
});

describe('the console', () => {
  it('follows a goal through a second person’s approval into a verified audit trail', async () => {
    const thinking = Promise.withResolvers();
    company.model.script(
      {
        text: 'I will postpone the first pending orders.',
        pause: thinking.promise,
        calls: [postpone(3)],
      },
      { text: 'They are postponed.' },
    );
    const lin = await browser.throughProvider('lin', '');
    await lin.getByRole('textbox', { name: 'Goal' }).fill('Postpone three orders');
    await button(lin, 'Send').click();

    // The model has not finished its reply, so these words can only have been streamed.
    await see(lin, 'I will postpone the first pending orders.');
    expect(await lin.getByRole('article').count()).toBe(0);
    thinking.resolve(undefined);
    await see(lin, 'The code is paused until someone decides.');
    expect(await barriers(lin)).toEqual([]);
    expect(await company.erp.ledger()).toEqual([]);

    const mei = await browser.throughProvider('mei', 'approvals');
    await link(mei, 'Postpone pending orders by a week').waitFor();
    expect(await barriers(mei)).toEqual([]);
    await link(mei, 'Postpone pending orders by a week').click();
    const first = mei.getByRole('list', { name: 'Writes' }).getByRole('listitem').first();
    const order = await first.locator('bdi').first().innerText();
    const [before, after] = [
      await first.locator('del').innerText(),
      await first.locator('ins').innerText(),
    ];
    expect(Date.parse(after) - Date.parse(before)).toBe(7 * 86_400_000);
    await confirm(mei, 'Approve', 'Agreed with the supplier');

    await see(lin, 'They are postponed.');
    await see(lin, 'postponed 3 orders');
    expect(await company.erp.ledger()).toHaveLength(3);

    await link(lin, 'Open run').click();
    await button(lin, 'Save as script').click();
    await lin.getByLabel('Name').fill('postpone');
    await lin.getByLabel('Parameters').fill('days');
    await lin.keyboard.press('Enter');
    await see(lin, 'Saved postpone, version 1');
    const { parameters } = await company.stack.as('bo').getScript('postpone');
    expect(parameters).toMatchObject([{ name: 'days', default: 7 }]);
    await lin.close();

    await link(mei, 'Audit trail').click();
    await mei.getByLabel('Business id').fill(order);
    await mei.getByLabel('Operation').fill('erp.update_order');
    await mei.keyboard.press('Enter');
    await mei.waitForURL(new RegExp(`businessId=${order}&operation=erp.update_order`));
    await mei.reload();
    const found = mei.locator('tbody tr');
    await found.waitFor();
    expect(await found.innerText()).toMatch(/lin\s+buyer\s+Call\s+erp.update_order\s+OK/);

    await button(mei, 'Export').click();
    const csv = await downloadBy(mei, mei.getByRole('menuitem', { name: 'CSV' }));
    expect(csv.trim().split('\n')).toEqual([
      expect.any(String),
      expect.stringContaining('erp.update_order'),
    ]);

    await button(mei, 'Verify chain').click();
    await see(mei, 'The chain is intact');
    expect(await barriers(mei)).toEqual([]);

    await found.getByRole('button').click();
    await see(mei.getByRole('dialog'), after);
    expect(await barriers(mei)).toEqual([]);
    await link(mei, 'Open run').click();
    await see(mei, 'Postpone three orders');
    const receipt = JSON.parse(await downloadBy(mei, button(mei, 'Receipt')));
    expect(receipt.cells[0].approvals[0].decisions).toMatchObject([
      { subject: 'mei', comment: 'Agreed with the supplier' },
    ]);
  }, 300_000);

  it('shows a repair, masks, a chart, a subagent and where figures came from', async () => {
    const answer = { text: 'The checksum is **1,234.57**, and 87.3% are late.' };
    company.model.script(
      { calls: [BROKEN_ANALYSIS] },
      { calls: [ANALYSIS] },
      {
        calls: [
          'bx.save(by_country, "ratings.csv")\nbx.task("Check the ratings", agent="reviewer")',
        ],
      },
      { text: 'They look right.' },
      ...[answer, answer],
    );
    const run = await company.stack.as('ana').run({ agent: 'buyer', goal: 'Rate the countries' });
    const page = await browser.withKey('ana', `runs/${run.id}`);

    const repair = page.getByRole('article', { name: 'Cell 2' });
    expect(await repair.locator('[data-mark=removed]').innerText()).toContain('groupby("nation"');
    expect(await repair.locator('[data-mark=added]').innerText()).toContain('groupby("country"');
    const call = repair.getByRole('row', { name: /erp.get_suppliers/ });
    expect(await call.innerText()).toMatch(/OK\s+bank_account\s+phone\s+60\s+\d.* (ms|sec)/);
    await eventually(() =>
      page.evaluate('document.querySelector("article img").naturalWidth > 100'),
    );
    await page.getByRole('article', { name: 'Cell 3' }).getByRole('cell', { name: 'CN' }).waitFor();
    await link(page, 'Check the ratings').waitFor();
    await see(page, 'An answer was sent back.');

    expect(await page.locator('mark').textContent()).toBe('87.3% (Found in no output)');
    await link(page, '1,234.57').click();
    expect(await repair.locator('mark').innerText()).toBe('1234.5678');
    expect(await barriers(page)).toEqual([]);

    await button(page, 'Fork').click();
    await page.getByRole('tab', { name: 'Write code' }).click();
    const file = { name: '订单.csv', mimeType: 'text/csv', buffer: Buffer.from('qty\n4\n5\n') };
    await page.locator('input[type=file]').setInputFiles(file);
    await see(page, 'inputs/订单.csv');
    const code =
      'print(len(suppliers), "and", bx.read_table("inputs/订单.csv").qty.sum(), flush=True)';
    await runCode(page, `${code}\nimport time; time.sleep(100)`);
    await see(page, '60 and 9');
    await button(page, 'Stop').click();
    await see(page, 'Cancelled');
    expect(await barriers(page)).toEqual([]);
  }, 300_000);

  it('lets someone on a phone find the odd row among 500, and reject it', async () => {
    const cell = await exec(`with bx.changes("Routine dates"):
    for id in range(1, 501):
        bx.erp.update_order(id=id, due_date="2031-01-01", **({"amount": 9e9} if id == 377 else {}))`);
    const page = await browser.withKey('kim', `approvals/${cell.approvalId}`, PHONE);

    await page.getByText('amount × 1').tap();
    const odd = await page.getByRole('list', { name: 'Writes' }).getByRole('listitem').innerText();
    expect(odd).toMatch(/id = 377[^]*amount\s+Masked/);
    expect(await page.content()).not.toContain('9000000000');
    await see(page, 'it changes fields that are masked for you: amount');
    expect(await button(page, 'Approve').isDisabled()).toBe(true);
    expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(360);
    expect(await barriers(page)).toEqual([]);

    await confirm(page, 'Reject', 'What is this amount?');
    const { error } = await moveOn(company.stack.as('ana'), cell);
    expect(error).toMatchObject({
      code: 'rejected',
      message: expect.stringContaining('this amount?'),
    });
  }, 300_000);

  it('shows the rehearsed output of a loop, and approves all but a write that is struck out', async () => {
    const cell = await exec(`for id in (601, 602, 603):
    try: print("Moved", bx.erp.update_order(id=id, due_date="2031-03-04")["due_date"], "for", id)
    except bx.Error as error: print(error.code, id)`);
    const page = await browser.withKey('bo', `approvals/${cell.approvalId}`, PHONE);
    await see(page, 'Moved 2031-03-04 for 603');
    await page.getByRole('checkbox', { name: 'Strike out write 2' }).check();
    expect(await barriers(page)).toEqual([]);

    await confirm(page, 'Approve');
    await see(page, 'Struck out one write');
    const { stdout } = await moveOn(company.stack.as('ana'), cell);
    expect(stdout).toMatch(/for 601\ndenied 602\n.*for 603\n$/);
  }, 300_000);

  it('tells someone with masks what is withheld and why, and lets them decide', async () => {
    const { amount } = (await exec('bx.erp.get_order(id=9)')).value as { amount: unknown };
    const secret = JSON.stringify(amount);
    const code = `print(bx.erp.get_order(id=9)["amount"])\nbx.erp.update_order(id=9, due_date="2031-02-03")`;
    company.model.script({ calls: [code] }, { text: `It is ${secret}.` });
    const run = await company.stack.as('ana').run({ agent: 'buyer', goal: `Is it ${secret}?` });
    const why = 'The session saw values that are masked for you: amount.';
    const expectOnly = async (page: Page, note: string) => {
      await see(page.getByRole('note').filter({ hasText: note }), why);
      expect(await barriers(page)).toEqual([]);
      expect(await page.locator('body').innerText()).not.toContain(secret);
    };

    const page = await browser.withKey('rui', `approvals/${run.cells[0]!.approvalId}`);
    await expectOnly(page, 'The goal, code, output and comments are withheld');
    await see(page, '2031-02-03');
    await confirm(page, 'Approve');
    await runEnd(company.stack.as('ana'), run.id);

    await page.goto(`runs/${run.id}`);
    await see(page, 'The code and its output are withheld');
    await expectOnly(page, 'The goal, code, output and answer are withheld');

    await page.goto(`audit?runId=${run.id}&operation=erp.get_order`);
    await page.locator('tbody tr').getByRole('button').first().click();
    await expectOnly(page, 'The payload is withheld');
  }, 300_000);

  it('settles a write in doubt by keyboard alone', async () => {
    company.stock.faults = ['lose reply'];
    const cell = await exec('bx.stock.create_move(ref="A")');
    const page = await browser.withKey('bo', `approvals/${cell.approvalId}`);
    await button(page, 'It happened').waitFor();

    const focused = () => page.evaluate<string>('document.activeElement.textContent');
    async function press(name: string) {
      for (let tabs = 0; tabs < 20 && (await focused()) !== name; tabs++)
        await page.keyboard.press('Tab');
      await page.keyboard.press('Enter');
    }
    await press('Skip to content');
    await press('Send it again');
    await page.locator('textarea:focus').waitFor();
    expect(await barriers(page)).toEqual([]);
    await page.keyboard.press('Escape');
    await eventually(async () => (await focused()) === 'Send it again');
    await press('It happened');
    await page.locator('textarea:focus').waitFor();
    await press('It happened');

    expect((await moveOn(company.stack.as('ana'), cell)).status).toBe('succeeded');
    expect(company.stock.applied).toHaveLength(1);
  });

  it('shows hostile text as text, fetches no image, and cancels the run', async () => {
    const outside = await serve(() => ({}));
    const html = `<img src="${outside.url}/html" onerror="alert('x')"><script>alert('x')</script>`;
    const words = [
      html,
      `![leak](${outside.url}/image) ![own](/v1/audit/export)`,
      `[script](javascript:alert('x')) [inside](/v1/audit/export) [your bank](${outside.url}/link)`,
      '$t(common.goal) {{count}}',
    ].join('\n\n');
    const code = `text = ${JSON.stringify(`${html}\u202e`)}
print(text)
with bx.changes(text):
    bx.erp.update_order(id=7, status="cancelled")
    bx.erp.add_note(id=7, text=text)`;
    company.model.script({ text: words, calls: [code] });
    const run = await company.stack.as('ana').run({ agent: 'buyer', goal: html });
    const page = await browser.withKey('ana', `runs/${run.id}`);

    const plan = page.locator('section', { has: page.getByRole('heading', { name: 'Plan' }) });
    const shown = await plan.innerText();
    expect(shown).toContain(html);
    expect(shown).toContain('Image not loaded: leak');
    expect(shown).toContain('$t(common.goal) {{count}}');
    expect(await plan.getByRole('link').allInnerTexts()).toEqual([
      `your bank (${new URL(outside.url).host})`,
    ]);
    expect(await page.locator('main :is(img, script)').count()).toBe(0);

    await link(page, 'Open request').click();
    await page.getByRole('heading', { name: `${html}‹U+202E›` }).waitFor();
    await see(page, 'This is your own request');
    expect(await page.locator('main :is(img, script), main button').count()).toBe(0);
    expect(outside.requests).toEqual([]);

    await page.goBack();
    await button(page, 'Cancel run').click();
    await button(page, 'Stop the run').click();
    await button(page, 'Cancel run').waitFor({ state: 'detached' });
    expect((await company.stack.as('ana').getRun(run.id)).status).toBe('cancelled');
  });

  it('creates a key that is shown once, and signs its holder out when it is revoked', async () => {
    const admin = await browser.withKey('bo', 'keys');
    await button(admin, 'Create key').click();
    await admin.getByLabel('Subject').fill('night-job');
    await admin.getByLabel('analyst').check();
    expect(await barriers(admin)).toEqual([]);
    await button(admin.getByRole('dialog'), 'Create key').click();
    const secret = await admin.getByLabel('API key').inputValue();
    await button(admin, 'Done').click();
    expect(await admin.content()).not.toContain(secret);

    const holder = await browser.visitor();
    await holder.goto('audit');
    await holder.getByLabel('API key').fill(`${secret}x`);
    await holder.keyboard.press('Enter');
    await see(holder, 'This key is unknown or has been revoked.');
    expect(await barriers(holder)).toEqual([]);
    await holder.getByLabel('API key').fill(secret);
    await holder.keyboard.press('Enter');
    await see(holder, 'You are not allowed to do this');
    expect(
      await holder.evaluate('[document.cookie, ...Object.values(localStorage)].join()'),
    ).not.toMatch(/\w{20}/);

    await link(holder, 'Runs').click();
    await see(holder, 'No runs yet');
    await button(admin.getByRole('row', { name: /night-job/ }), 'Revoke').click();
    await button(admin.getByRole('dialog'), 'Revoke').click();
    await admin.getByRole('row', { name: /night-job.*Revoked/ }).waitFor();
    await holder.waitForURL(/sign-in\?next=%2Fruns/);

    await button(admin, 'Account of bo').click();
    await admin.getByRole('menuitem', { name: 'Sign out' }).click();
    await admin.waitForURL(/sign-in/);
    expect((await admin.request.get('/v1/me')).status()).toBe(401);
  });

  it('keeps a dry run dry through a reload and a follow-up', async () => {
    const note = { calls: ['bx.erp.add_note(id=7, text="Only a try")'] };
    company.model.script(note, { text: 'Tried once.' }, note, { text: 'Tried twice.' });
    const ledger = await company.erp.ledger();
    const page = await browser.withKey('ana', 'playground');
    await page.getByRole('checkbox', { name: 'Dry run' }).check();
    await page.reload();
    await page.getByRole('textbox', { name: 'Goal' }).fill('Add a note');
    await button(page, 'Send').click();
    await see(page, 'Tried once.');

    await link(page, 'Open run').click();
    await page.evaluate('sessionStorage.clear()'); // As in another tab.
    await link(page, 'Follow up').click();
    await page.getByRole('textbox', { name: 'Follow up' }).fill('Once more');
    await button(page, 'Send').click();
    await see(page, 'Tried twice.');
    const [second, first] = await company.stack.as('ana').runs();
    expect([first, second]).toMatchObject([{ dryRun: true }, { goal: 'Once more', dryRun: true }]);
    expect(await company.erp.ledger()).toEqual(ledger);
  });

  it('makes one cell of a Run that is pressed again after its answer was lost', async () => {
    const before = (await company.erp.ledger()).length;
    const page = await browser.withKey('ana', 'playground?mode=code');
    await page.route('**/cells?wait=*', async (route) => {
      await route.fetch();
      await route.abort();
    });
    const run = async () => {
      const code = 'bx.erp.add_note(id=8, text="Once")\nprint("no" + "ted")';
      await page.getByRole('textbox', { name: 'Code' }).fill(code);
      await button(page, 'Run').click();
    };
    await run();
    await see(page, 'bx cannot be reached');
    await page.unrouteAll();
    await page.reload();
    await run();
    await see(page, /^noted/);

    const sessionId = new URL(page.url()).searchParams.get('session');
    const cells = 'SELECT id FROM cells WHERE session_id = $1';
    expect(await company.stack.sql(cells, [sessionId])).toHaveLength(1);
    expect(await company.erp.ledger()).toHaveLength(before + 1);
  });

  it('tells someone whose groups have no role why they cannot come in', async () => {
    await see(await browser.throughProvider('guest', ''), 'None of your groups has a role here.');
  });

  it('puts questions to the person whose code asked them, in either language', async () => {
    const schema = '{"type": "object", "properties": {"days": {"type": "integer", "minimum": 1}}}';
    const cell = await exec(
      `print(bx.ask("Which plant?", ["Ulm", "Bonn"]), bx.ask("How late?", schema=${schema}))`,
    );
    const ana = await browser.withKey('ana', `cells/${cell.id}`);
    await ana.getByRole('radio', { name: 'Bonn' }).check();
    expect(await barriers(ana)).toEqual([]);
    await button(ana, 'Answer').click();
    await see(ana, 'How late?');
    await see(await browser.withKey('bo', `cells/${cell.id}`), 'The code is waiting for ana.');

    const chinese = await browser.withKey('ana', `cells/${cell.id}`, { locale: 'zh-CN' });
    await chinese.getByLabel('days').fill('3');
    await button(chinese, '回答').click();
    await see(ana, "Bonn {'days': 3}");
  });

  it('has no barriers on its other pages, in Chinese and in the dark', async () => {
    const cell = await exec('1 / 0');
    const page = await browser.withKey('bo', '', { locale: 'zh-CN', colorScheme: 'dark' });
    const found: Record<string, string[]> = {};
    for (const [path, text] of [
      ['overview', 'Linux 命名空间与 seccomp'],
      ['runs', '智能体处理过的每个目标'],
      [`cells/${cell.id}`, '第 1 行：代码运行出错'],
      ['playground', '添加文件'],
      ['catalog?role=clerk', '可读取'],
      ['catalog?role=analyst&operation=erp.update_order', '需审批'],
      ['keys', '配置文件'],
      ['nowhere', '控制台中没有这个页面'],
    ] as const) {
      await page.goto(path);
      await see(page, text);
      found[path] = await barriers(page);
    }
    expect(Object.entries(found).filter(([, lines]) => lines.length > 0)).toEqual([]);

    await button(page, '切换为浅色').click();
    await button(page, '语言').click();
    await page.getByRole('menuitem', { name: 'English' }).click();
    await page.reload();
    await page.locator('html[lang=en][data-mantine-color-scheme=light]').waitFor();
  }, 300_000);

  it('says when bx cannot be reached, recovers, and shows where a chain breaks', async () => {
    const page = await browser.withKey('bo', 'audit');
    await page.locator('tbody tr').first().waitFor();
    await page.context().setOffline(true);
    await button(page, 'Search').click();
    await see(page, 'bx cannot be reached');
    await page.context().setOffline(false);
    await button(page, 'Try again').click();
    await page.locator('tbody tr').first().waitFor();

    const rename = (to: string) =>
      company.stack.sql(`UPDATE audit_records SET subject = ${to} WHERE seq = 1`);
    await rename(`subject || '!'`);
    await button(page, 'Verify chain').click();
    await see(page, 'The chain breaks at record 1');
    await button(page, 'Open record 1').click();
    await see(page.getByRole('dialog'), /\w!$/);
    await rename(`rtrim(subject, '!')`);
  });
});

describe('the console’s files', () => {
  const get = (path: string) => fetch(company.stack.url + path);

  it('come under a policy that allows no inline script and no other origin', async () => {
    const [one, other] = [await get('/console'), await get('/console/runs/7')];
    const policy = one.headers.get('content-security-policy');
    expect(policy).toMatch(/^default-src 'none'; script-src 'self'; .*frame-ancestors 'none'$/);
    expect(policy).not.toMatch(/unsafe|https?:|data:|\*/);
    expect(other.headers.get('content-security-policy')).not.toBe(policy);
  });

  it.each(['missing.js', '..%2F..%2Fapps%2Fcli%2Fsrc%2Fmain.js', '%00.js', ''])(
    'do not include assets/%s',
    async (name) => expect((await get(`/console/assets/${name}`)).status).toBe(404),
  );
});
