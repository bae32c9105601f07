import { readFileSync } from 'node:fs';
import type { Locator, Page } from 'playwright-core';

export const PHONE = { viewport: { width: 360, height: 740 }, hasTouch: true, isMobile: true };

export const button = (within: Page | Locator, name: string) =>
  within.getByRole('button', { name, exact: true });
export const link = (within: Page | Locator, name: string | RegExp) =>
  within.getByRole('link', { name });
export const see = (within: Page | Locator, text: string | RegExp) =>
  within.getByText(text).first().waitFor();

/** Presses a button, and its namesake in the dialog that follows. */
export async function confirm(page: Page, action: string, comment?: string) {
  await button(page, action).click();
  const dialog = page.getByRole('dialog');
  if (comment) await dialog.getByLabel('Comment').fill(comment);
  await button(dialog, action).click();
  await dialog.waitFor({ state: 'detached' });
}

/** The keys do nothing until the page has read its session and finished any upload. */
export async function runCode(page: Page, code: string) {
  await page.getByRole('textbox', { name: 'Code' }).fill(code);
  await button(page, 'Run').and(page.locator(':enabled')).waitFor();
  await page.keyboard.press('Control+Enter');
}

export async function downloadBy(page: Page, control: Locator) {
  const [download] = await Promise.all([page.waitForEvent('download'), control.click()]);
  return readFileSync(await download.path(), 'utf8');
}
