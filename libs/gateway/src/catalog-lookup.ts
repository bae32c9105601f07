import { describeOperation, searchOperations, signatureOf, toItem } from '@bx/catalog';
import { BxError } from '@bx/errors';
import type { Json } from '@bx/json';
import type { CellScope } from './cell-scope.js';
import type { Directory } from './directory.js';

const MAX_RESULTS = 20;

/** `bx.search` and `bx.describe`. They show only what the cell may use, and are not calls. */
export class CatalogLookup {
  constructor(private readonly directory: Directory) {}

  async search(cell: CellScope, query: string): Promise<Json> {
    const identity = await cell.identify();
    const usable = this.directory.usable(identity.tenant, this.directory.rulesFor(identity).rights);
    const found = searchOperations(usable, query);
    return (query.trim() ? found.slice(0, MAX_RESULTS) : found).map(toItem);
  }

  async describe(cell: CellScope, name: string): Promise<Json> {
    const identity = await cell.identify();
    const { rights } = this.directory.rulesFor(identity);
    const { operation } = this.directory.find(identity.tenant, name.replace(/^bx\./, ''), rights);
    if (!rights.mayUse(operation)) throw new BxError('denied', `You may not use ${name}.`);
    return {
      text: describeOperation(operation),
      signature: signatureOf(operation),
      fields: operation.returns.fields.map((field) => field.name),
    };
  }
}
