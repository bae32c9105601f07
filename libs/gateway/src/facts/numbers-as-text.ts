import type { Column } from '@bx/catalog';

// The Python kernel judges a table's columns by the same two rules, in facts.py.
const NUMBER = /^\s*[-+]?(?!0\d)(\d+|\d{1,3}([,.' ]\d{3})+)([.,]\d+)?-?\s*$/;
const IDENTIFIER =
  /(^|[\W_])(?i:id|no|nr|number|code|key|zip|phone)$|[a-z](I[dD]|No|Number|Code|Key)$/;

/** As text, "9998.50" is greater than "84247.02", and nothing fails to say so. */
export function holdsNumbersAsText({ path, values }: Column): boolean {
  const texts = values.flat().filter((value) => value !== null && value !== '');
  if (!texts.every((text) => typeof text === 'string')) return false;
  // Whole numbers of one length are codes as a rule, and sort rightly either way.
  const areCodes = texts.every((text) => /^\d+$/.test(text) && text.length === texts[0]?.length);
  return !areCodes && !IDENTIFIER.test(path.at(-1) ?? '') && texts.every((one) => NUMBER.test(one));
}
