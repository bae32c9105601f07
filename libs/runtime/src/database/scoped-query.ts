import pg from 'pg';

/** Both settings end with the transaction, so nothing stays on a server that a pooler hands on. */
export const SCOPE = {
  name: 'bx_scope',
  text: `SELECT current_setting('transaction_read_only') AS read_only,
    set_config('role', $1, true), set_config('bx.tenant', $2, true)`,
};

interface Scope {
  tenant: string;
  /** Whether the connection has `SCOPE` under its name. */
  isPrepared: boolean;
}

export type Callback = (error: Error | null | undefined, result: pg.QueryResult) => void;

interface DataRow {
  fields: unknown[];
}

/** pg has these members, but its types leave them out. */
interface Query extends pg.Submittable {
  prepare(wire: pg.Connection): void;
  handleDataRow(row: DataRow): void;
  handleCommandComplete(message: unknown, wire: pg.Connection): void;
}
const Query = pg.Query as unknown as new (config: object, callback: Callback) => Query;

/**
 * One statement, as `bx_app` and for one tenant. `SCOPE` goes before it in the same packet. No Sync
 * message parts the two, so they are one round trip and one transaction, which a pooler cannot
 * split. If the statement is BEGIN, the scope lasts until COMMIT.
 */
export class ScopedQuery extends Query {
  isServerReadOnly = false;
  private isScopeSet = false;

  constructor(
    private readonly scope: Scope,
    statement: pg.QueryConfig,
    callback: Callback,
  ) {
    super({ ...statement, queryMode: 'extended' }, callback);
  }

  override prepare(wire: pg.Connection): void {
    const { tenant, isPrepared } = this.scope;
    if (!isPrepared) wire.parse({ name: '', text: SCOPE.text, types: [] }, true);
    wire.bind({ statement: isPrepared ? SCOPE.name : '', values: ['bx_app', tenant] }, true);
    wire.execute({}, true);
    super.prepare(wire);
  }

  override handleDataRow(row: DataRow): void {
    if (this.isScopeSet) super.handleDataRow(row);
    else this.isServerReadOnly = row.fields[0] === 'on';
  }

  override handleCommandComplete(message: unknown, wire: pg.Connection): void {
    if (this.isScopeSet) super.handleCommandComplete(message, wire);
    this.isScopeSet = true;
  }
}
