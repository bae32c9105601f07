import { didYouMean, type Json, type JsonObject, parseJson, rawNumber } from '@bx/contract';
import type { TableViews } from '@bx/plugin';
import { checkArgumentNames, refuseArguments } from '../../keyword-arguments.js';
import type { ResultColumn } from '../database.js';
import { DECIMAL } from '../sql-types.js';
import type { Query } from '../stream-rows.js';
import { refused, type StoredTable, type TableReference } from './dialect.js';
import { MaskedUses, type Source } from './masked-uses.js';
import type { WrittenQueries } from './query-operation.js';
import { Seal } from './seal.js';
import { TableSelect } from './table-select.js';

const MAX_SQL_CHARS = 50_000;
const MAX_REFERENCES = 200;

/** Judges the code's SQL, and puts the caller's view of each table in the table's place. */
export function compileQuery(entry: WrittenQueries, args: JsonObject, views?: TableViews): Query {
  const { operation, dialect } = entry;
  if (!views) throw refused(`${operation.name} can only be called by code.`);
  const sql = sqlIn(entry, args);

  const parsed = dialect.parse(sql);
  if (parsed.references.length > MAX_REFERENCES) {
    throw refuseArguments(operation, `The sql may name tables ${MAX_REFERENCES} times.`);
  }
  const sources = parsed.references.map((reference): Source => {
    const table = tableNamed(reference, dialect.tables);
    const offered = operation.offers?.find(({ name }) => name === table.name);
    return { reference, table, view: views.of(offered!) };
  });
  const uses = new MaskedUses(sources, parsed.uses);
  uses.refuseProbes();

  const seal = new Seal(dialect.cipher, views);
  const select = new TableSelect(dialect, parsed, uses, seal, views);
  const replacements = sources.map((source) => ({ ...source, select: select.of(source) }));
  const text = seal.forTokensIn(dialect.assemble(parsed, replacements));
  return {
    statement: { text, setUp: seal.setUp, isWritten: true },
    readerOf: (column) => seal.opening(readerOf(column)),
  };
}

function sqlIn({ operation }: WrittenQueries, args: JsonObject): string {
  checkArgumentNames(operation, args);
  const { sql } = args;
  if (typeof sql !== 'string' || sql.length > MAX_SQL_CHARS) {
    throw refuseArguments(operation, `sql must be text of at most ${MAX_SQL_CHARS} characters.`);
  }
  if (/[\0\p{Cs}]/u.test(sql)) {
    throw refuseArguments(operation, 'sql holds a character that the database cannot take.');
  }
  return sql;
}

function tableNamed({ schema, name }: TableReference, tables: StoredTable[]): StoredTable {
  const named = (fold: (text: string) => string): StoredTable[] =>
    tables.filter(
      (one) => fold(one.ownName) === fold(name) && fold(one.schema) === fold(schema ?? one.schema),
    );
  const exact = named((text) => text);
  const found = exact.length > 0 ? exact : named((text) => text.toLowerCase());
  const table = found.length === 1 ? found[0] : found.find((one) => one.name === name);
  if (table) return table;

  const written = schema ? `${schema}.${name}` : name;
  const names = tables.map((one) => one.name);
  const advice = didYouMean(written, names) || ` They are ${names.join(', ').slice(0, 1000)}.`;
  throw refused(`${written} is not one of the tables that you may query.${advice}`);
}

/** The catalog cannot declare these decimals, so they are marked here, as `12.50E0`. */
function readerOf({ type }: ResultColumn): (text: string) => Json {
  const marked = (text: string): Json => (/\d$/.test(text) ? rawNumber(`${text}E0`) : text);
  if (type === DECIMAL) return marked;
  if (type.name !== `list[${DECIMAL.name}]`) return type.read;
  return (text) => parseJson(JSON.stringify(type.read(text)).replace(/\d(?=[,\]])/g, '$&E0'));
}
