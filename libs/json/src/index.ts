export {
  isJsonObject,
  isJsonText,
  isRawNumber,
  type Json,
  type JsonObject,
  parseJson,
  scalarText,
  withPlainNumbers,
} from './exact-json.js';
export { readLines } from './json-lines.js';
export { tableHeaders } from './table-headers.js';
export { stringify, writeOnce } from './written-once.js';
