// What each table's plain columns become. The places repeat those of sealed-columns.ts, which may move on.

import { BxError } from '@bx/contract';
import type { Keyring, Sealer } from '@bx/runtime';

export interface Surroundings {
  tenant: string;
  /** What the table's `owner` gives for this row. */
  owner: string;
  sealer: Sealer;
  keyring: Keyring;
}

export interface Conversion {
  /** The column that is written. */
  into: string;
  /** SQL for the bytes that it is made from. Null stays null. */
  from: string;
  convert(bytes: Buffer, row: Surroundings): Buffer;
  /** SQL for what is written, if that is not just the converted bytes. */
  written?: (converted: string) => string;
}

export interface Table {
  name: string;
  /** SQL for the text that binds a value to its row. */
  owner: string;
  conversions: Conversion[];
  /** Assignments that Postgres can work out by itself. */
  computed: string[];
  /** Alterations that make room for the new values. */
  before: string[];
  /** Alterations that remove the old ones. */
  after: string[];
}

type Change = Partial<Omit<Table, 'name' | 'owner'>>;

const utf8 = (text: string): string => `convert_to(${text}, 'UTF8')`;
const asText = (bytes: string): string => `convert_from(${bytes}, 'UTF8')`;
const hexJson = (column: string): string => `to_json(encode(${column}, 'hex'))`;
const added = (column: string): string[] => [
  `ADD ${column} bytea`,
  `ALTER ${column} SET STORAGE EXTERNAL`,
];

/** The JSON is sealed as its text, so every digit and escape stays as it was. */
function sealed(
  table: string,
  name: string,
  { json = name, replaces = name, isOptional = false } = {},
): Change {
  const into = `sealed_${name}`;
  const convert: Conversion['convert'] = (text, { sealer, owner }) =>
    sealer.sealBytes(`${table}.${name} ${owner}`, text);
  return {
    conversions: [{ into, from: utf8(`(${json})::text`), convert }],
    before: added(into),
    after: [`DROP ${replaces}`, ...(isOptional ? [] : [`ALTER ${into} SET NOT NULL`])],
  };
}

function disguised(column: string, text = column): Change {
  const convert: Conversion['convert'] = (plain, { sealer }) =>
    Buffer.from(sealer.disguise(plain.toString()));
  return { conversions: [{ into: column, from: utf8(text), convert, written: asText }] };
}

function table(name: string, owner: string, changes: Change[]): Table {
  return {
    name,
    owner,
    conversions: changes.flatMap(({ conversions = [] }) => conversions),
    computed: changes.flatMap(({ computed = [] }) => computed),
    before: changes.flatMap(({ before = [] }) => before),
    after: changes.flatMap(({ after = [] }) => after),
  };
}

const AUDIT_PAYLOAD: Change = {
  before: [...added('sealed_body'), 'ADD bytes integer'],
  conversions: [
    {
      into: 'sealed_body',
      from: 'salt || body',
      convert: (bytes, { sealer, owner }) => sealer.sealBytes(`payload ${owner}`, bytes),
    },
  ],
  computed: ['bytes = octet_length(body)'],
  after: ['DROP salt', 'DROP body', 'ALTER sealed_body SET NOT NULL', 'ALTER bytes SET NOT NULL'],
};

/** Format 1 was the bytes as they are. */
const PLAIN_ARTIFACT: Change = {
  before: added('sealed_bytes'),
  conversions: [
    {
      into: 'sealed_bytes',
      from: 'CASE format WHEN 1 THEN bytes END',
      written: (converted) => `coalesce(${converted}, bytes)`,
      convert: (bytes, { keyring, tenant, owner }) =>
        keyring.seal(tenant, `artifact ${owner}`, bytes),
    },
  ],
  after: ['DROP bytes', 'DROP format', 'ALTER sealed_bytes SET NOT NULL'],
};

/** An upload was bound to its name too, which SQL can no longer read. */
const UPLOAD: Change = {
  conversions: [
    {
      into: 'sealed_bytes',
      from: `${utf8('name')} || '\\x00'::bytea || sealed_bytes`,
      convert(named, { keyring, tenant, owner }) {
        const end = named.indexOf(0);
        const [name, stored] = [named.toString('utf8', 0, end), named.subarray(end + 1)];
        try {
          const bytes = keyring.open(tenant, `file ${owner} ${name}`, stored);
          return keyring.seal(tenant, `file ${owner}`, bytes);
        } catch (cause) {
          if ((cause as BxError).code !== 'wrong_key') return stored;
          const message = `The upload ${owner} was sealed with a key that is not in BX_OTHER_SECRET_KEYS. Add it there, or if it is lost, delete such rows from the table "files".`;
          throw new BxError('wrong_key', message, { cause });
        }
      },
    },
  ],
};

const IDEMPOTENCY: Change = {
  before: ['ADD request_hash bytea'],
  conversions: [
    {
      into: 'key',
      from: utf8('key'),
      written: asText,
      convert: (key, { sealer }) =>
        /^mcp1[\da-f]{64}x\d{9}$/.test(key.toString()) ? key : Buffer.from(sealer.hash(key)),
    },
    {
      into: 'request_hash',
      from: 'request_sha256',
      // It is empty once the request has been erased.
      convert: (digest, { sealer }) =>
        digest.length > 0 ? Buffer.from(sealer.hash(digest), 'hex') : digest,
    },
  ],
  after: ['DROP request_sha256', 'ALTER request_hash SET NOT NULL'],
};

/** It is a hash of a person's rules and attributes. */
const OUTLOOK: Change = {
  conversions: [
    {
      into: 'outlook',
      from: utf8('outlook'),
      written: asText,
      convert: (outlook, { sealer }) => Buffer.from(sealer.hash(outlook)),
    },
  ],
};

const optional = { isOptional: true };

export const TABLES: Table[] = [
  table('cells', 'id', [
    sealed('cells', 'code'),
    ...['result', 'progress', 'clock'].map((name) => sealed('cells', name, optional)),
    sealed('cells', 'output_digest', {
      ...optional,
      json: hexJson('output_sha256'),
      replaces: 'output_sha256',
    }),
  ]),
  table('calls', 'id', [
    sealed('calls', 'clock', optional),
    // An erased call had its id for a match key.
    disguised('match_key', 'nullif(match_key, id::text)'),
    ...['target', 'record_key', 'fingerprint', 'outline'].map((name) => disguised(name)),
    {
      before: ['ALTER match_key DROP NOT NULL', 'ADD clock_readings bigint'],
      // The JSON operators would refuse a tape that holds a NUL.
      computed: [`clock_readings = substring(clock::text FROM '"readings": ?(\\d+)')::bigint`],
    },
  ]),
  table(
    'runs',
    'id',
    ['goal', 'progress', 'terms'].map((name) => sealed('runs', name)),
  ),
  table('turns', 'run_id', [sealed('turns', 'body')]),
  table('run_events', 'run_id', [sealed('run_events', 'body')]),
  table('approvals', 'id', [sealed('approvals', 'decisions')]),
  table('reservations', 'call_id', [sealed('reservations', 'amount')]),
  table('artifacts', 'id', [
    sealed('artifacts', 'name', { json: 'to_json(name)' }),
    PLAIN_ARTIFACT,
  ]),
  table('files', 'id', [
    sealed('files', 'name', { json: 'to_json(name)' }),
    sealed('files', 'sha256', { json: hexJson('sha256') }),
    UPLOAD,
  ]),
  table('api_keys', 'tenant', [
    sealed('api_keys', 'attributes'),
    sealed('api_keys', 'claims', optional),
  ]),
  table('sessions', 'tenant', [sealed('sessions', 'read_rights')]),
  table('catalogs', 'version', [sealed('catalogs', 'operations')]),
  table('connector_states', 'name', [
    sealed('connector_states', 'disabled_reason', {
      ...optional,
      json: 'to_json(disabled_reason)',
    }),
  ]),
  table('learned_fields', 'operation', [disguised('path'), OUTLOOK]),
  table('idempotency_keys', 'resource_id', [IDEMPOTENCY]),
  table(
    'audit_payloads',
    `concat((SELECT encode(r.payload_hash, 'hex') FROM audit_records r
      WHERE r.tenant = audit_payloads.tenant AND r.seq = audit_payloads.seq))`,
    [AUDIT_PAYLOAD],
  ),
];
