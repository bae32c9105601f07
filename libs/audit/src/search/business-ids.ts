import { isJsonObject, isRawNumber, type Json, scalarText } from '@bx/contract';

const MAX_ID_CHARS = 100;

const ID_WORD = /(^|[^a-z])(id|key|code|no|nr|num|number|ref|reference|sku|uuid|guid)s?$/i;
const ID_SUFFIX = /[a-z\d](I[dD]|Key|Code|No|Nr|Num|Number|Ref|Reference|S[kK][uU])s?$|[号號码碼]$/;

/** Such as PO-4711 or 4500000017, but not a date or an amount. */
const LOOKS_LIKE_CODE = /^(?!\d{4}-\d\d-\d\d(T|$)|[-+]?\d*\.\d+$)(?=.*\d)[\p{L}\p{N}_./#:-]+$/u;

/** An id is found whatever its case, its width or the space around it. */
export function normalizeId(text: string): string {
  return text.toWellFormed().replaceAll('\0', '').normalize('NFKC').trim().toLowerCase();
}

/**
 * What a call's payload can be found by: every short value among its arguments, and of the rest,
 * each record's first field, fields that are named like ids, and text that looks like a code.
 */
export function businessIdsIn(payload: Json): string[] {
  if (!isJsonObject(payload)) return [];
  const { arguments: args = null, error, ...answer } = payload;
  const ids = new Set<string>();
  // The rows of a list repeat the same few names.
  const idNames = new Map<string, boolean>();
  const namesAnId = (name: string): boolean => {
    let verdict = idNames.get(name);
    if (verdict === undefined)
      idNames.set(name, (verdict = ID_WORD.test(name) || ID_SUFFIX.test(name)));
    return verdict;
  };

  const visit = (value: Json, isId: boolean, takeAll: boolean): void => {
    if (Array.isArray(value)) {
      for (const item of value) visit(item, isId, takeAll);
    } else if (isJsonObject(value)) {
      let place = 0;
      for (const name in value)
        visit(value[name] ?? null, place++ === 0 || namesAnId(name), takeAll);
    } else if (typeof value === 'string' || typeof value === 'number' || isRawNumber(value)) {
      if (typeof value !== 'string' && !isId && !takeAll) return;
      const text = scalarText(value);
      if (text.length > MAX_ID_CHARS) return;
      if (isId || takeAll || LOOKS_LIKE_CODE.test(text)) ids.add(text);
    }
  };
  visit(args, true, true);
  for (const value of Object.values(answer)) visit(value, true, false);
  return [...new Set([...ids].map(normalizeId))].filter(Boolean);
}
