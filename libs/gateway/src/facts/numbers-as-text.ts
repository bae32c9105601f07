import type { Column } from '@bx/catalog';

// The Python kernel judges a table's columns by the same rules, in facts.py.
const NUMBER = /^\s*[-+]?(?!0\d)(\d+|\d{1,3}([,.' ]\d{3})+)([.,]\d+)?-?\s*$/;
const IDENTIFIER =
  /(^|[\W_])(?i:id|no|nr|number|code|key|zip|phone)$|[a-z](I[dD]|No|Number|Code|Key)$/;
const MEASURE = /amount|qty|quantity|price|total|cost|weight|^(count|net|gross|tax)$|金额|数量/i;

/** As text, "9998.50" is greater than "84247.02", and nothing fails to say so. */
export function holdsNumbersAsText({ path, values }: Column): boolean {
  const name = path.at(-1) ?? '';
  const texts = values.flat().filter((value) => typeof value === 'string');
  const numbers = texts.filter((text) => NUMBER.test(text));
  if (IDENTIFIER.test(name) || 2 * numbers.length <= texts.filter(Boolean).length) return false;
  // Whole numbers of one length are codes as a rule, such as a plant's.
  const areAlike = numbers.every(
    (text) => /^\d+$/.test(text) && text.length === numbers[0]?.length,
  );
  return !areAlike || MEASURE.test(name);
}
