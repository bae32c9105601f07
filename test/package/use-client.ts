// A user's program. It prints a cell's value, and the libraries that the client loaded.
import { registerHooks } from 'node:module';
import type { BxClient, Cell } from 'bx';

const loaded = new Set<string>();
registerHooks({
  load(url, context, next) {
    const name = /.*\/(?:dist\/(?:libs|apps)|node_modules)\/([^/]+)\//.exec(url)?.[1];
    if (name) loaded.add(name);
    return next(url, context);
  },
});

const [main, subpath] = [await import('bx'), await import('bx/client')];
if (main.BxClient !== subpath.BxClient) throw new Error('bx and bx/client differ.');

const [url = '', key] = process.argv.slice(2);
const bx: BxClient = new main.BxClient(url, key);
const session = await bx.createSession('buyer');
const cell: Cell = await bx.execute(session.id, 'const n: number = 6; n * 7', {
  language: 'typescript',
});
console.log(JSON.stringify({ value: cell.error ?? cell.value, loaded: [...loaded].sort() }));

export async function misuse(): Promise<unknown> {
  // @ts-expect-error A run needs a goal.
  const run = await bx.run({ agent: 'buyer' });
  // @ts-expect-error There is no such status.
  return run.status === 'done';
}
