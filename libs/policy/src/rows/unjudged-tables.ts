import { isJsonObject, isJsonText, type Json } from '@bx/contract';

const DELIMITER = /[,;\t|]/;
/** An element or an attribute of XML, or a key of JSON. */
const MARKED_NAME = /<(?:\w+:)?(\w+)|\b(\w+)=["']|"(\w+)"\s*:/g;

/**
 * The column names of a table whose rows are not objects, and so cannot be judged: CSV, XML or
 * broken JSON in a string, or arrays under a header.
 */
export function columnsIn(value: Json): string[] {
  if (typeof value === 'string') return columnsInText(value);
  if (!Array.isArray(value)) return [];
  const header = Array.isArray(value[0]) ? value[0] : value;
  const names = header.map((column) => (isJsonObject(column) ? column.name : column));
  return names.length > 1 ? names.filter((name) => typeof name === 'string') : [];
}

export function mayBeTable(text: string): boolean {
  return /[\n<"]/.test(text);
}

function columnsInText(text: string): string[] {
  if (!mayBeTable(text) || (/^\s*[[{]/.test(text) && isJsonText(text))) return [];
  const [firstLine = '', second] = text.split('\n', 2);
  const cells = second === undefined ? [] : firstLine.split(DELIMITER);
  const marked = [...text.matchAll(MARKED_NAME)].map(([, ...names]) => names.join(''));
  return [...(cells.length > 1 ? cells : []), ...new Set(marked)];
}
