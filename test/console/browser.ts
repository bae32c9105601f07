import { it } from '@jest/globals';
import axe from 'axe-core';
import { type BrowserContextOptions, chromium, type Page } from 'playwright-core';
import { atEnd } from '../support/scratch.js';
import { secretOf } from '../support/stack.js';

const executablePath = process.env.BX_CHROMIUM;

/** Skipped without Chromium, which set-up then says is missing. In CI that is a failure. */
export const itInBrowser = executablePath || process.env.CI ? it : it.skip;

/** Real Chromium. Each visitor has cookies of their own, and is watched for anything amiss. */
export async function startBrowser(url: string) {
  if (!executablePath) throw new Error('There is no Chromium. Run the tests with `npm test`.');
  const browser = await chromium.launch({ executablePath });
  atEnd(() => browser.close());
  const mishaps: string[] = [];

  async function visitor(options: BrowserContextOptions = {}) {
    const context = await browser.newContext({
      baseURL: `${url}/console/`,
      viewport: { width: 1360, height: 860 },
      locale: 'en-US',
      reducedMotion: 'reduce',
      ...options,
    });
    context.setDefaultTimeout(60_000);
    const page = await context.newPage();
    page.on('pageerror', (error) => mishaps.push(`Threw: ${error.message}`));
    page.on('dialog', (dialog) => mishaps.push(`Opened a dialog: ${dialog.message()}`));
    page.on('console', (message) => {
      if (/Content Security Policy/.test(message.text())) mishaps.push(message.text());
    });
    page.on('request', (request) => {
      if (!/^(blob:)?http:\/\/127\.0\.0\.1:/.test(request.url())) mishaps.push(request.url());
    });
    return page;
  }

  return {
    visitor,

    /** What has gone wrong in any page since the last call. */
    takeMishaps: () => mishaps.splice(0),

    async closePages() {
      await Promise.all(browser.contexts().map((context) => context.close()));
    },

    async withKey(subject: string, path: string, options?: BrowserContextOptions) {
      const page = await visitor(options);
      await page.goto(path);
      await page.locator('input[type=password]').fill(secretOf(subject));
      await page.keyboard.press('Enter');
      await page.locator('#content').waitFor();
      return page;
    },

    async throughProvider(account: string, path: string, options?: BrowserContextOptions) {
      const page = await visitor(options);
      await page.goto(path);
      await page.getByRole('link', { name: 'Continue with Acme' }).click();
      await page.getByLabel('Account').fill(account);
      await page.getByRole('button', { name: 'Sign in' }).click();
      await page.waitForURL(`${url}/console/**`);
      return page;
    },
  };
}

/** Resolves once the page has a heading, and nothing on it is still loading or moving. */
export async function settled(page: Page) {
  await page.locator('h1').waitFor();
  await page.locator('.mantine-Skeleton-root:visible').first().waitFor({ state: 'detached' });
  await page.evaluate(`Promise.allSettled(document.getAnimations()
    .filter(({ effect }) => effect.getTiming().iterations !== Infinity).map(({ finished }) => finished))`);
}

/** What axe finds against WCAG 2.2 AA and its own best practices, a line for each. */
export async function barriers(page: Page) {
  await settled(page);
  // Evaluated by the browser's debugger, so the page's own policy stays as strict as it is.
  if (!(await page.evaluate('"axe" in window'))) await page.evaluate(axe.source);
  const { violations } = await page.evaluate<axe.AxeResults>(
    `axe.run({ resultTypes: ['violations'], preload: false, rules: { 'target-size': { enabled: true } } })`,
  );
  return violations.flatMap(({ id, nodes }) =>
    nodes.map(({ html, failureSummary }) => `${id}: ${html.slice(0, 200)} ${failureSummary}`),
  );
}
