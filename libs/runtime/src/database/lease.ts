/** Milliseconds, or the parameter of the statement that holds them. */
type Duration = number | `$${number}`;

/**
 * A right to a row that ends by itself, at the time in one of its columns. Only the database's clock
 * is read. These are pieces of SQL, so that a lease is taken, renewed or checked by the statement
 * that does the work. Where a late holder could do harm, that statement also names the holder.
 */
export class Lease {
  readonly isHeld: string;
  readonly isFree: string;
  /** For `SET`. */
  readonly release: string;

  constructor(
    private readonly table: string,
    private readonly column: string,
    { isNullable = false } = {},
  ) {
    this.isHeld = `${table}.${column} > now()`;
    this.isFree = `${table}.${column} <= now()`;
    if (isNullable) this.isFree = `coalesce(${this.isFree}, true)`;
    this.release = `${column} = ${isNullable ? 'NULL' : 'now()'}`;
  }

  /** For `SET`: takes the lease, renews it, or keeps others away until a retry is due. */
  holdFor(ms: Duration): string {
    return `${this.column} = ${this.endAfter(ms)}`;
  }

  /** For `VALUES`, in a row that is born held. */
  endAfter(ms: Duration): string {
    return `now() + ${ms} * interval '1 ms'`;
  }

  endsWithin(ms: Duration): string {
    return `${this.table}.${this.column} < ${this.endAfter(ms)}`;
  }
}
