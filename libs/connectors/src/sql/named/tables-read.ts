const NAME = String.raw`(?:"[^"]+"|[\p{L}_][\p{L}\p{N}_$]*)`;
const TABLE = String.raw`${NAME}(?:\.${NAME})*`;
const ALIAS = String.raw`(?:\s+(?:as\s+)?${NAME})?`;
const SOURCES = new RegExp(
  String.raw`\b(?:from|join)\s+(?:only\s+)?((?:${TABLE}${ALIAS}\s*,\s*)*${TABLE})`,
  'giu',
);
/** Texts, comments, and the places where FROM introduces no table. */
const NOT_SOURCES =
  /'[^']*'|--[^\n]*|\/\*.*?\*\/|\b(?:extract|substring|trim|overlay)\s*\([^()]*|\bdistinct\s+from\b/gis;

/** The tables and views that a statement names after FROM and JOIN, without their schemas. */
export function tablesReadBy(statement: string): string[] {
  const sources = [...statement.replaceAll('`', '"').replace(NOT_SOURCES, ' ').matchAll(SOURCES)];
  const tables = sources
    .flatMap(([, list = '']) => list.split(','))
    .map((source) => new RegExp(TABLE, 'u').exec(source)?.[0].split('.').at(-1) ?? '');
  return [...new Set(tables.map((table) => table.replaceAll('"', '')))];
}
