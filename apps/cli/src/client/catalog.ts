import { indented, print, printJson, styled } from '../terminal.js';
import { connect, type Target } from './connection.js';

export async function showCatalog(
  words: string | undefined,
  { agent, json }: Target,
): Promise<void> {
  const items = await connect().catalog({ agent, q: words });
  if (json) return printJson({ items, nextCursor: null });
  if (items.length === 0) print('No operation that you may use matches.');
  for (const { signature, effect, summary } of items) {
    print(styled('bold', `bx.${signature}`));
    print(indented(`[${effect}] ${summary}`));
  }
}
