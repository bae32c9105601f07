import { isJsonObject, type Json, type JsonObject } from './exact-json.js';

/** Every list of names beside a table's rows, or one level down, as in `schema.fields`. */
export function tableHeaders(table: JsonObject): string[][] {
  return Object.values(table)
    .flatMap((value) => (isJsonObject(value) ? Object.values(value) : [value]))
    .filter((value) => Array.isArray(value))
    .map((columns) => columns.map(nameOf))
    .filter((names) => names.every((name) => typeof name === 'string'))
    .filter((names) => names.length > 0);
}

function nameOf(column: Json): Json | undefined {
  return isJsonObject(column)
    ? (column.name ?? column.field ?? column.key ?? column.label)
    : column;
}
