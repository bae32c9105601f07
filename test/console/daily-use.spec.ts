import { afterEach, beforeAll, describe, expect } from '@jest/globals';
import type { Page } from 'playwright-core';
import { eventually } from '../support/eventually.js';
import { barriers, itInBrowser as it, startBrowser } from './browser.js';
import { type Company, startCompany } from './company.js';
import { button, link, see } from './gestures.js';

let company: Company;
let browser: Awaited<ReturnType<typeof startBrowser>>;

const ana = () => company.stack.as('ana');

function runOf(cells: string[], more: { sessionId?: string; dryRun?: boolean } = {}) {
  company.model.script(...cells.map((code) => ({ calls: [code] })), { text: 'Done.' });
  return ana().run({ agent: 'buyer', goal: 'Do it', ...more });
}

beforeAll(async () => {
  company = await startCompany();
  browser = await startBrowser(company.stack.url);
});

afterEach(async () => {
  await browser.closePages();
  expect(browser.takeMishaps()).toEqual([]);
});

describe('cells and scripts', () => {
  it('shows cells written elsewhere, and responds while seven are unfinished', async () => {
    const session = await company.stack.session('ana', 'buyer');
    await session.exec('bx.ask("Go on?")');
    for (let n = 2; n <= 6; n++) await ana().execute(session.id, `${n}`, { wait: false });
    const page = await browser.withKey('ana', `playground?mode=code&session=${session.id}`);
    await page.getByRole('textbox', { name: 'Code' }).fill('"typed" + " by hand"');
    await button(page, 'Run').click();
    await page.getByRole('article', { name: 'Cell 7' }).waitFor();

    await page.evaluate('sessionStorage.clear()');
    await page.reload();
    await see(page.getByRole('article', { name: 'Cell 7' }), 'by hand');
    await link(page, 'Runs').click();
    await see(page, 'No runs yet');
    await ana().endSession(session.id);
  });

  it('saves what was shown after a dry run and a changed value, and shows its table', async () => {
    const note = 'bx.erp.add_note(id=order, text=f"{label} {days}")';
    const { sessionId } = await runOf([`order, label = 11, "Late"\ndays = 3\n${note}`], {
      dryRun: true,
    });
    const pivot = `import pandas as pd
sales = pd.DataFrame({"plant": "Ulm", "year": [2030, 2031], "days": days})
sales.pivot(index="plant", columns="year", values="days")[[2031, 2030]]`;
    const run = await runOf([`days = 9\n${note}\n${pivot}`], { sessionId });
    const page = await browser.withKey('ana', `runs/${run.id}`);
    const columnsOf = async (title: string) => {
      const panel = page.locator('section', { has: page.getByRole('heading', { name: title }) });
      await panel.getByRole('cell', { name: 'Ulm' }).waitFor();
      return panel.getByRole('group', { name: 'Table' }).getByRole('columnheader').allInnerTexts();
    };
    expect(await columnsOf('Cell 1')).toEqual(['plant', '2031', '2030']);

    await button(page, 'Save as script').click();
    await page.getByLabel('Name').fill('late');
    await page.getByLabel('Parameters').fill('weeks');
    await page.keyboard.press('Enter');
    await see(page, 'The code gives no plain value to “weeks”.');
    await page.getByLabel('Parameters').fill('days');
    await page.keyboard.press('Enter');
    await see(page, 'Sends no writes');
    expect(await barriers(page)).toEqual([]);
    expect((await ana().getScript('late')).parameters).toMatchObject([{ default: 9 }]);

    const sent = (await company.erp.ledger()).length;
    const again = await ana().runScript('late', { arguments: { days: 5 } });
    const notes = (await company.erp.ledger()).slice(sent).map((one) => JSON.stringify(one));
    expect(notes).toEqual([expect.stringContaining('Late 5')]);
    await page.goto(`runs/${again.id}`);
    expect(await columnsOf('Answer')).toEqual(['plant', '2031', '2030']);
  });

  it('counts a run that gave up as not repaired', async () => {
    await runOf(['1 / 0', '1']);
    company.model.script({ calls: ['1 / 0'] }, { text: 'I cannot.' }, { text: 'I cannot.' });
    await ana().run({ agent: 'buyer', goal: 'Give up' });
    await see(await browser.withKey('bo', 'overview'), '1 of 2 with an error');
  });
});

describe('keys and sign-in', () => {
  const keysOf = async (subject: string) =>
    (await company.stack.as('bo').keys()).filter((key) => key.subject === subject);

  it('makes no key on Cancel and one on a double click, and tells two apart', async () => {
    const page = await browser.withKey('bo', 'keys');
    const dialog = page.getByRole('dialog');
    const fillIn = async (label: string) => {
      await button(page, 'Create key').click();
      await dialog.getByLabel('Subject').fill('importer');
      await dialog.getByLabel('Label').fill(label);
    };
    await fillIn('Unwanted');
    await button(dialog, 'Cancel').click();
    await fillIn('Night');
    await button(dialog, 'Create key').dblclick();
    const secret = await dialog.getByLabel('API key').inputValue();
    await button(dialog, 'Done').click();
    expect(await keysOf('importer')).toMatchObject([{ label: 'Night' }]);

    await company.stack.as('bo').createKey({ subject: 'importer', label: 'Day', roles: [] });
    await fetch(`${company.stack.url}/v1/me`, { headers: { authorization: `Bearer ${secret}` } });
    await page.reload();
    const night = await page.getByRole('row', { name: /Night/ }).innerText();
    expect(night).toContain(`${secret.slice(0, -37)}…`);
    expect(night).toMatch(/Made by bo\s+Never\s+(now|.* ago)/);
    await see(page.getByRole('row', { name: /importer Day/ }), 'No use recorded');
  });

  it('words what is wrong with a form in the chosen language', async () => {
    const page = await browser.withKey('bo', 'keys');
    await button(page, 'Language').click();
    await page.getByRole('menuitem', { name: '简体中文' }).click();
    await button(page, '创建密钥').click();
    const dialog = page.getByRole('dialog');
    const expectComplaint = async (words: string) => {
      await button(dialog, '创建密钥').click();
      await see(dialog, words);
      expect(await dialog.getByRole('alert').innerText()).not.toMatch(/[a-z]/);
    };
    await expectComplaint('请填写“主体”。');
    await dialog.getByLabel('主体').fill('late');
    await dialog.getByLabel('属性').fill('{"a b": 1}');
    await expectComplaint('“属性”的格式不正确。');
    await dialog.getByLabel('属性').fill('');
    await dialog.getByLabel('到期时间').fill('2001-01-01T00:00');
    await expectComplaint('“到期时间”必须晚于当前时间。');
    expect(await barriers(page)).toEqual([]);
  });

  it('signs in two tabs that went to the provider together', async () => {
    const first = await browser.visitor();
    const tabs = [
      [first, 'runs'],
      [await first.context().newPage(), 'catalog'],
    ] as const;
    for (const [tab, path] of tabs) {
      await tab.goto(path);
      await link(tab, 'Continue with Acme').click();
      await tab.getByLabel('Account').fill('lin');
    }
    for (const [tab, path] of tabs) {
      await button(tab, 'Sign in').click();
      await tab.waitForURL(`**/console/${path}`);
      await button(tab, 'Account of lin').waitFor();
    }
  });
});

describe('the audit trail', () => {
  const anyRecord = (page: Page) => page.locator('tbody tr').first().waitFor();

  it('follows its dates as they are changed and cleared', async () => {
    const page = await browser.withKey('bo', 'audit');
    const from = page.getByLabel('From');
    await from.fill('2999-01-01T00:00');
    await see(page, 'Nothing matches');
    await from.fill('2001-01-01T00:00');
    await anyRecord(page);

    await page.goBack();
    await see(page, 'Nothing matches');
    expect(await from.inputValue()).toBe('2999-01-01T00:00');
    await from.press('Backspace');
    await anyRecord(page);
    await see(page, '“From” does not have the expected form.');
    await button(page, 'Clear filters').click();
    await eventually(async () => (await page.getByRole('alert').count()) === 0);
    expect(new URL(page.url()).search).toBe('');
  });

  it('says why an export failed', async () => {
    const page = await browser.withKey('bo', 'audit?from=yesterday');
    await button(page, 'Export').click();
    await page.getByRole('menuitem', { name: 'CSV' }).click();
    await see(page.getByRole('dialog'), '“From” does not have the expected form.');
    await button(page, 'Cancel').click();

    await button(page, 'Clear filters').click();
    await anyRecord(page);
    await page.context().setOffline(true);
    await button(page, 'Export').click();
    await page.getByRole('menuitem', { name: 'CSV' }).click();
    await see(page.getByRole('dialog'), 'bx cannot be reached');
    await page.context().setOffline(false);
    await Promise.all([page.waitForEvent('download'), button(page, 'Try again').click()]);
  });
});
