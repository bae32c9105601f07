// The `bx` object inside a sandbox. Connectors appear as members: `await bx.erp.getOrders()`.

import { ask } from './ask.js';
import { type CatalogItem, catalogName, descriptionOf, search } from './catalog.js';
import { ChangeSet } from './changes.js';
import { BxError, fromCaller } from './errors.js';
import { BxFile } from './file.js';
import { type Arguments, connector, INSPECT, namespace, operation } from './operations.js';
import { python } from './python.js';
import { save } from './save.js';
import { shared } from './shared.js';
import { task } from './task.js';
import { describeVariables } from './variables.js';

const members = {
  /** Calls an operation by its full name, such as "erp.getOrders". */
  call: (name: string, args?: Arguments): Promise<unknown> => operation(String(name))(args),

  /** The operations that you may use and that match the query, best first. */
  search: (query = ''): Promise<CatalogItem[]> => fromCaller(async () => search(query)),

  /** An operation's arguments and what it returns. */
  describe: (name: string): Promise<string> =>
    fromCaller(async () => {
      const { text } = await descriptionOf(await catalogName(String(name).replace(/^bx\./, '')));
      return text;
    }),

  /** The writes that `collect` makes are approved once, and sent when it has ended. */
  changes: (reason: string, collect: () => unknown): Promise<unknown[]> =>
    fromCaller(() => ChangeSet.run(reason, collect)),

  ask,
  describeVariables,
  python,
  save,
  task,
  Error: BxError,
  File: BxFile,

  get shared(): Record<string, unknown> {
    return shared;
  },
  set shared(_value: unknown) {
    throw new TypeError('bx.shared cannot be replaced. Set its properties: bx.shared.rates = …');
  },

  get client(): unknown {
    return bx;
  },
  [INSPECT]: () => '[bx: list its operations with await bx.search()]',
};

export const bx: object = namespace(members, (name) => {
  if (name !== 'javascript') return connector(name);
  throw new TypeError('This cell is in JavaScript: call its functions without bx.javascript');
});
export { task };
export { tools } from './tools.js';
