import { newIdempotencyKey } from '@bx/client';

const STORAGE_KEY = 'bx-unanswered';

/**
 * Submits under a key that lasts until the server has answered, even through a reload. The same
 * request sent again after a lost answer then finds what it made, and makes no second one.
 */
export async function submitOnce<T>(
  request: object,
  submit: (idempotencyKey: string) => Promise<T>,
): Promise<T> {
  const name = JSON.stringify(request);
  const key = unanswered()[name] ?? newIdempotencyKey();
  remember({ ...unanswered(), [name]: key });
  const made = await submit(key);
  remember({ ...unanswered(), [name]: undefined });
  return made;
}

function unanswered(): Record<string, string | undefined> {
  return JSON.parse(sessionStorage.getItem(STORAGE_KEY) ?? '{}') as Record<string, string>;
}

function remember(keys: Record<string, string | undefined>): void {
  sessionStorage.setItem(STORAGE_KEY, JSON.stringify(keys));
}
