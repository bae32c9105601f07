/**
 * What a field's name says of its value. A `record`, such as `order`, is its id or the record itself.
 * `records` are a list of those, or a count. A `figure` is never an id.
 */
export type Meaning = 'id' | 'record' | 'records' | 'figure' | 'unknown';

const wordList = (words: string): Set<string> => new Set(words.trim().split(/\s+/));

const IDS = wordList('id uuid guid oid fid pk sku identifier');
/** These make an id of `order` and `part`, but not of `page` or `phone`. */
const LABELS = wordList('key code no nr num number nummer numero ref reference');
/** A field that is named after one of these refers to it. The last are SAP's names for them. */
const RECORDS = wordList(`
  order po invoice bill quote quotation requisition contract delivery shipment receipt document
  voucher ticket customer client supplier vendor partner party account employee material product
  part article item asset plant warehouse lot project parent
  entry ebeln vbeln banfn`);
const MEASURES = wordList(`
  amount price cost total sum subtotal balance value fee tax rate discount quantity qty count stock
  hand level weight volume size length width height score percent threshold capacity`);
/** Settings, times, positions and addresses. Their numbers and codes identify no record either. */
const PARTICULARS = wordList(`
  limit offset skip top page cursor n q query text
  year month week day date time hour minute second duration horizon timestamp
  version revision sequence seq row line rank status error http sort display per
  phone telephone tel mobile fax postal post zip house street telefon haus`);
/** `min_id` and `id__gt` name where a search starts, not a record. */
const BOUNDS = wordList('min max minimum maximum after before since gt gte ge lt lte le ne not');
/** `id__in`, or `{ id: { $eq: … } }`. */
const EQUALITIES = wordList('eq in equal exact list');

const WORD = /\p{Lu}{2,}s(?!\p{Ll})|\p{Lu}+(?!\p{Ll})|\p{Lu}?[\p{Ll}\p{Lo}]+/gu;
/** `orderid` and `MATNR` are two words each, but `unpaid` is one. */
const GLUED = /(?<=\p{L}{3})(?<!pa|val|vo|liqu|flu)(?=(?:id|key|code|no|nr|num|number|nummer)$)/u;
const CHINESE_ID = /(?<![页頁话話机機行序]|邮政编|[话話机機][号號])[号號码碼]$/;

export function meaningOf(name: string): Meaning {
  const all = wordsOf(name);
  const words = all.map(singular).filter((word) => !EQUALITIES.has(word));
  const [last = '', previous = ''] = words.toReversed();
  if (words.some((word) => BOUNDS.has(word))) return 'figure';
  if (IDS.has(last) || CHINESE_ID.test(last)) return 'id';
  if (last === 'num' && isFigure(previous)) return 'figure';
  if (LABELS.has(last)) return PARTICULARS.has(previous) || previous === 'total' ? 'figure' : 'id';
  if (isFigure(last) || words.includes('of') || previous === 'on') return 'figure';
  if (words[0] === 'id') return 'id';
  if (words.some((word) => word === 'count' || word === 'num')) return 'figure';
  if (!RECORDS.has(last) || words.some(isFigure)) return 'unknown';
  return all.includes(last) ? 'record' : 'records';
}

export function isEquality(operator: string): boolean {
  return /^==?$/.test(operator) || EQUALITIES.has(singular(plainName(operator)));
}

/** The same for `PurchaseOrder` and `purchase_order`. */
export function plainName(name: string): string {
  return name.replace(/[^\p{L}\p{N}]/gu, '').toLowerCase();
}

export function wordsOf(name: string): string[] {
  return (name.match(WORD) ?? []).flatMap((word) => word.toLowerCase().split(GLUED));
}

function isFigure(word: string): boolean {
  return MEASURES.has(word) || PARTICULARS.has(word);
}

function singular(word: string): string {
  return word.replace(/ies$/, 'y').replace(/(?<=..)(?<![su])s$/, '');
}
