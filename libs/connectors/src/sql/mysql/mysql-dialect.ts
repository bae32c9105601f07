import { createCipheriv, createDecipheriv, hash } from 'node:crypto';
import { type Database, readAll } from '../database.js';
import {
  type Cipher,
  type Dialect,
  fullName,
  type ParsedQuery,
  type Replacement,
  type Spelling,
  spliced,
} from '../written/dialect.js';
import { CHECK_CHARS, SEAL_PREFIX } from '../written/seal.js';
import { findTables } from './mysql-tables.js';
import { parseSelect } from './parse-select.js';

const SCHEMAS = 'SELECT schema_name FROM information_schema.schemata';
const AES = 'aes-128-ecb';

const common: Omit<Spelling, 'changed'> = {
  name: (identifier) => `\`${identifier.replaceAll('`', '``')}\``,
  literal: (value) => `_utf8mb4 X'${Buffer.from(value).toString('hex')}'`,
  // MySQL cannot mix two collations of equal standing, and two columns may have any.
  text: (value) => `CONVERT(${value} USING utf8mb4)`,
  exact: (text) => `CAST(${text} AS BINARY)`,
  concat: (...texts) => `CONCAT(${texts.join(', ')})`,
  matches: (text, pattern) => `(${text} REGEXP ${common.literal(`(?is)${pattern}`)})`,
  replace: (text, pattern, replacement) =>
    `REGEXP_REPLACE(${text}, ${common.literal(`(?is)${pattern}`)}, ${common.literal(replacement)})`,
  opaque: (value) => value,
  // A SELECT with a limit is worked out first, and is not merged into the query around it.
  barrier: 'LIMIT 9223372036854775807',
};

const spelling: Spelling = {
  ...common,
  changed(value, { holds, collation }, change) {
    const changed = change(common.text(value));
    if (holds === 'json') return `JSON_EXTRACT(${changed}, '$')`;
    if (!collation) return changed;
    // The column must go on comparing as it did.
    return `CONVERT(${changed} USING ${collation.replace(/_.*/, '')}) COLLATE ${collation}`;
  },
};

/** Each value has its own AES key. An error can quote an expression, so the query's is a variable. */
const cipher: Cipher = {
  setUp: (key) =>
    `SET @bx_key = _binary '${key}' /*!50704 , block_encryption_mode = '${AES}' */ /*M!110200 , block_encryption_mode = '${AES}' */`,
  sql(text, _key, header) {
    const plain = spelling.exact(text);
    const check = `LEFT(SHA2(CONCAT(@bx_key, '${header}', ${plain}), 256), ${CHECK_CHARS})`;
    const secret = `UNHEX(LEFT(SHA2(CONCAT(@bx_key, ${check}), 256), 32))`;
    const body = `LOWER(HEX(AES_ENCRYPT(${plain}, ${secret})))`;
    return spelling.text(`CONCAT('${SEAL_PREFIX}${header}', ${check}, ${body}, 'z')`);
  },
  encrypt(plain, secret) {
    const aes = createCipheriv(AES, keyFrom(secret), null);
    return Buffer.concat([aes.update(plain), aes.final()]);
  },
  decrypt(body, secret) {
    // A forged body fails the seal's own check, so bad padding need not throw.
    const padded = createDecipheriv(AES, keyFrom(secret), null).setAutoPadding(false).update(body);
    return padded.subarray(0, -(padded.at(-1) ?? 0));
  },
};

function keyFrom(secret: string): Buffer {
  return hash('sha256', secret, 'buffer').subarray(0, 16);
}

export async function loadDialect(
  database: Database,
  product: string,
  names: string[],
  signal: AbortSignal,
): Promise<Dialect> {
  const tables = await findTables(database, spelling, names, signal);
  const schemas = (await readAll<string[]>(database, { text: SCHEMAS }, signal)).flat();
  const known = { schemas: new Set(schemas.map((name) => name.toLowerCase())), tables };
  return { product, tables, spelling, cipher, parse: (sql) => parseSelect(sql, known), assemble };
}

/** MySQL names a column after its expression's text, so the stand-ins go in front, as CTEs. */
function assemble({ text }: ParsedQuery, replacements: Replacement[]): string {
  const selects = [...new Set(replacements.flatMap(({ select }) => select ?? []))];
  const query = spliced(text, replacements, ({ reference, table, select }) => {
    const source = select ? `bx_table_${selects.indexOf(select)}` : fullName(spelling, table);
    return reference.alias ? source : `${source} AS ${spelling.name(reference.name)}`;
  });
  if (selects.length === 0) return query;

  const ctes = selects.map((select, place) => `bx_table_${place} AS (${select})`).join(', ');
  const [own] = /^\s*WITH(\s+RECURSIVE)?(?![\w$\u0080-\uffff])/i.exec(query) ?? [];
  return own ? `${own} ${ctes}, ${query.slice(own.length)}` : `WITH ${ctes} ${query}`;
}
