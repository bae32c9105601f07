import type { Sql } from './database.js';
import { UUID } from './lookups.js';
import { opened } from './rows.js';

/** Where sealed bytes lie. */
export interface SealedLocation {
  table: string;
  column: string;
  /** SQL for the place that the bytes are bound to. It must be what their writer passes to `seal`. */
  place: string;
  only?: string;
}

/** A column of JSON values, each bound to its row, which the store seals and opens for its callers. */
class SealedValue implements SealedLocation {
  readonly column: string;
  readonly place: string;

  constructor(
    readonly table: string,
    private readonly name: string,
    /** The column that the value is bound to. With `tenant`, SQL may copy it between rows. */
    private readonly owner = 'id',
  ) {
    this.column = `sealed_${name}`;
    this.place = this.placeIn(table);
  }

  /** An absent value stays null. */
  seal(sql: Sql, owner: string, value: NonNullable<unknown>): Buffer;
  seal(sql: Sql, owner: string, value: unknown): Buffer | null;
  seal(sql: Sql, owner: string, value: NonNullable<unknown>): Buffer;
  seal(sql: Sql, owner: string, value: unknown): Buffer | null;
  seal({ sealer }: Sql, owner: string, value: unknown): Buffer | null {
    if (value === undefined || value === null) return null;
    return sealer.seal(this.placeOf(owner), value);
  }

  open<T>({ sealer }: Sql, owner: string, sealed: Buffer): T {
    return sealer.open(this.placeOf(owner), sealed);
  }

  /** For a select list. The row then has the opened value, under its name without `sealed_`. */
  of(alias = this.table): string {
    return opened(this.name, this.placeIn(alias), `${alias}.${this.column}`);
  }

  private placeOf(owner: string): string {
    // Callers give ids in either case, and Postgres prints them in lower case.
    return `${this.table}.${this.name} ${UUID.test(owner) ? owner.toLowerCase() : owner}`;
  }

  private placeIn(alias: string): string {
    return `'${this.table}.${this.name} ' || ${alias}.${this.owner}`;
  }
}

/** Whatever can hold a business value, or an unkeyed hash of one, belongs in one of these two lists. */
export const SEALED = {
  code: new SealedValue('cells', 'code'),
  result: new SealedValue('cells', 'result'),
  printed: new SealedValue('cells', 'progress'),
  cellClock: new SealedValue('cells', 'clock'),
  outputDigest: new SealedValue('cells', 'output_digest'),
  callClock: new SealedValue('calls', 'clock'),
  goal: new SealedValue('runs', 'goal'),
  progress: new SealedValue('runs', 'progress'),
  terms: new SealedValue('runs', 'terms'),
  turn: new SealedValue('turns', 'body', 'run_id'),
  event: new SealedValue('run_events', 'body', 'run_id'),
  metadata: new SealedValue('metadata', 'pairs', 'owner_id'),
  scheduledWork: new SealedValue('schedules', 'work'),
  scheduleNotice: new SealedValue('schedules', 'notice'),
  decisions: new SealedValue('approvals', 'decisions'),
  inputArguments: new SealedValue('input_requests', 'arguments'),
  inputAnswer: new SealedValue('input_requests', 'answer'),
  rehearsedOutput: new SealedValue('approvals', 'output'),
  amount: new SealedValue('reservations', 'amount', 'call_id'),
  artifactName: new SealedValue('artifacts', 'name'),
  fileName: new SealedValue('files', 'name'),
  fileDigest: new SealedValue('files', 'sha256'),
  catalog: new SealedValue('catalogs', 'operations', 'version'),
  attributes: new SealedValue('api_keys', 'attributes', 'tenant'),
  claims: new SealedValue('api_keys', 'claims', 'tenant'),
  readRights: new SealedValue('sessions', 'read_rights', 'tenant'),
  grantOffer: new SealedValue('user_grants', 'offer'),
  grantConsent: new SealedValue('user_grants', 'consent'),
  disabledReason: new SealedValue('connector_states', 'disabled_reason', 'name'),
};

/** Large data. Where `object_id` is set, the column holds only the key to that object. */
export const BLOB_COLUMNS: SealedLocation[] = [
  { table: 'call_chunks', column: 'sealed_rows', place: `'chunk ' || call_id || ' ' || place` },
  {
    table: 'snapshot_chunks',
    column: 'sealed_bytes',
    place: `(SELECT 'snapshot ' || id || ' of ' || cell_id || ' ' || place FROM snapshots WHERE id = snapshot_id)`,
    only: 'snapshot_id IN (SELECT id FROM snapshots)',
  },
  { table: 'files', column: 'sealed_bytes', place: `'file ' || id` },
  { table: 'artifacts', column: 'sealed_bytes', place: `'artifact ' || id` },
].map((blob) => ({ ...blob, place: `concat(${blob.place}, ' in ' || object_id)` }));

/** With the columns whose writers seal them. A test fails for one in the schema that is missing here. */
export const SEALED_COLUMNS: SealedLocation[] = [
  ...Object.values(SEALED),
  ...BLOB_COLUMNS,
  { table: 'calls', column: 'sealed_request', place: `'request ' || id` },
  { table: 'calls', column: 'sealed_outcome', place: `'outcome ' || id` },
  { table: 'calls', column: 'sealed_print', place: `'print ' || id` },
  { table: 'vault_batches', column: 'sealed_entries', place: `'vault ' || id` },
  { table: 'scripts', column: 'sealed_content', place: `'script ' || id` },
  { table: 'connector_tokens', column: 'sealed', place: `'connector token ' || id` },
  {
    table: 'audit_payloads',
    column: 'sealed_body',
    place: `concat('payload ', (SELECT encode(r.payload_hash, 'hex') FROM audit_records r
      WHERE r.tenant = audit_payloads.tenant AND r.seq = audit_payloads.seq))`,
  },
  { table: 'recorded_configs', column: 'sealed_parts', place: `'recorded config'` },
  { table: 'lasting_secret', column: 'sealed_secret', place: `'lasting secret'` },
];
