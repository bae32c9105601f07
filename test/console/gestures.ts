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

export async function downloadBy(page: Page, control: Locator) {
  const [download] = await Promise.all([page.waitForEvent('download'), control.click()]);
  return readFileSync(await download.path(), 'utf8');
}
