import { isJsonObject, type Json, type JsonObject, scalarText, tableHeaders } from '@bx/contract';
import { parseStored } from '../stored-records.js';
import { isEquality, type Meaning, meaningOf, plainName, wordsOf } from './id-names.js';
import { comparisonsIn, membersIn } from './named-values.js';

const MAX_ID_CHARS = 100;

/** Such as PO-4711, 0000004711 or 4500000017, but not a date, a decimal or a short number. */
const LOOKS_LIKE_CODE =
  /^(?!\d{4}-\d\d-\d\d(T|$)|[-+]?\d*\.\d+$|-\d+$|(0|[1-9]\d{0,6})$)(?=.*\d)[\p{L}\p{N}_./#:-]+$/u;
const LINK_NAME = /(href|url|uri|link|self|location|@odata\.id|@id)$/i;
const OPERATOR = /^([!<>=]=?|<>|eq|ne|[gl][te]|(not )?(in|i?like))$/i;
/** A bare value that such an operation returns is an id. */
const GIVES_IDS = new Set('create add new insert place post register save search find'.split(' '));

/** An id is found whatever its case, its width or the space around it. */
export function normalizeId(text: string): string {
  return text.toWellFormed().replaceAll('\0', '').normalize('NFKC').trim().toLowerCase();
}

/** Finds the values that identify a record, and leaves those that only have an id's digits. */
export class BusinessIds {
  /** The rows of a list repeat the same few names. */
  private readonly meanings = new Map<string, Meaning>();
  private found = new Set<string>();
  private isReadingArguments = false;

  /** `keyNames` are the plain names by which the tenant's operations find a record. */
  constructor(private readonly keyNames: ReadonlySet<string>) {}

  inArguments(args: Json): string[] {
    this.isReadingArguments = true;
    return this.collect(args, 'unknown');
  }

  inResult(result: Json, operation: string): string[] {
    this.isReadingArguments = false;
    const name = operation.slice(operation.indexOf('.') + 1);
    const meaning = meaningOf(name);
    const givesIds = meaning !== 'figure' && wordsOf(name).some((word) => GIVES_IDS.has(word));
    return this.collect(result, givesIds || meaning === 'id' ? 'record' : meaning);
  }

  private collect(value: Json, meaning: Meaning): string[] {
    this.found = new Set();
    this.visit(value, meaning);
    return [...new Set([...this.found].map(normalizeId))].filter(Boolean);
  }

  private visit(value: Json, meaning: Meaning): void {
    if (value === null || typeof value === 'boolean') return;
    if (Array.isArray(value))
      return this.visitList(value, meaning === 'records' ? 'record' : meaning);
    if (isJsonObject(value)) return this.visitObject(value, meaning);
    if (typeof value === 'string') {
      this.take(value, meaning);
      if (this.isReadingArguments) this.visitText(value);
    } else if (identifies(meaning)) {
      // Pandas turns a column of ids into floats as soon as one is missing.
      this.take(scalarText(value).replace(/\.0+$/, ''), meaning);
    }
  }

  private visitList(list: Json[], meaning: Meaning): void {
    if (isCondition(list)) {
      const [name, operator, value] = list.slice(-3) as [string, string, Json];
      if (isEquality(operator)) this.visit(value, this.meaningOf(name));
      return;
    }
    const [first] = list;
    if (isHeader(first) && isTable(list)) return this.visitTable(first, list.slice(1));
    for (const item of list) this.visit(item, meaning);
  }

  private visitObject(object: JsonObject, meaning: Meaning): void {
    for (const name in object) {
      const value = object[name] ?? null;
      const header = isTable(value) && headerFor(value, object);
      if (header) this.visitTable(header, value);
      else if (name !== '$file') this.visit(value, this.meaningWithin(object, meaning, name));

      if (meaning === 'records' && isJsonObject(value) && /\d/.test(name)) this.take(name, 'id');
      if (typeof value === 'string' && LINK_NAME.test(name)) this.visitLink(value);
      // RPC methods take their ids by position, as in `write([4711], { … })`.
      if (Array.isArray(value) && (name === 'args' || name === 'params'))
        this.visit(value.filter(isListOfIntegers), 'id');
    }
  }

  private visitTable(header: string[], rows: Json[]): void {
    for (const row of rows as Json[][])
      header.forEach((name, place) => this.visit(row[place] ?? null, this.meaningOf(name)));
  }

  private visitText(text: string): void {
    const parsed = /^\s*[[{]/.test(text) && parseStored(text);
    if (parsed && !(isJsonObject(parsed) && 'unreadable' in parsed)) this.visit(parsed, 'unknown');
    else this.visitLink(text);
  }

  private visitLink(text: string): void {
    for (const [name, value] of comparisonsIn(text)) this.take(value, this.meaningOf(name));
    for (const [collection, key] of membersIn(text))
      if (meaningOf(collection) !== 'figure') this.take(key, 'id');
  }

  private take(text: string, meaning: Meaning): void {
    if (text.length > MAX_ID_CHARS || meaning === 'figure') return;
    if (identifies(meaning) || LOOKS_LIKE_CODE.test(text)) this.found.add(text);
  }

  /** `{ id: { $eq: 1 } }`, `{ ref: { value: 1 } }` and `{ field: 'id', value: 1 }` name it elsewhere. */
  private meaningWithin(object: JsonObject, outer: Meaning, name: string): Meaning {
    if (this.isReadingArguments && isEquality(name)) return outer;
    if (!/^values?$/i.test(name)) return this.meaningOf(name);
    if (!isEquality(scalarText(object.operator ?? object.op ?? '='))) return 'figure';
    const label = object.field ?? object.name ?? object.key ?? object.column ?? object.Name;
    const isId = outer === 'id' || (typeof label === 'string' && this.meaningOf(label) === 'id');
    return isId ? 'id' : 'unknown';
  }

  private meaningOf(name: string): Meaning {
    let meaning = this.meanings.get(name);
    if (!meaning) {
      meaning = meaningOf(name.slice(-MAX_ID_CHARS));
      if (meaning === 'unknown' && this.keyNames.has(plainName(name))) meaning = 'record';
      this.meanings.set(name, meaning);
    }
    return meaning;
  }
}

function identifies(meaning: Meaning): boolean {
  return meaning === 'id' || meaning === 'record';
}

/** `["id", "=", 4711]`, which some systems begin with the kind of record. */
function isCondition(list: Json[]): boolean {
  if (list.length !== 3 && list.length !== 4) return false;
  const [name, operator] = list.slice(-3);
  return typeof name === 'string' && typeof operator === 'string' && OPERATOR.test(operator);
}

function isTable(value: Json): value is Json[][] {
  const isRow = (row: Json): boolean => Array.isArray(row) && !isCondition(row);
  return Array.isArray(value) && value.length > 0 && value.every(isRow);
}

function isHeader(row: Json | undefined): row is string[] {
  return Array.isArray(row) && row.every((name) => typeof name === 'string' && !/\d\d/.test(name));
}

function headerFor([row]: Json[][], table: JsonObject): string[] | undefined {
  return tableHeaders(table).find(({ length }) => length === row?.length);
}

function isListOfIntegers(value: Json): boolean {
  return Array.isArray(value) && value.every(Number.isInteger);
}
