import type { CellFact } from '@bx/contract';

/** The facts that bear on whether a figure is right, in words for the model. */
export function describeFacts(facts: CellFact[]): string[] {
  const asText = new Set(facts.flatMap((one) => (one.code === 'numbers_as_text' ? one.field : [])));
  const warning = `These fields hold numbers as text: ${[...asText].join(', ')}. Convert them before you compare, sort or add: as text, "9" is greater than "80".`;
  return [
    ...(asText.size > 0 ? [warning] : []),
    ...facts.flatMap(describeWithheld),
    ...facts.flatMap(describeList),
  ];
}

function describeWithheld(fact: CellFact): string[] {
  if (fact.code !== 'text_withheld') return [];
  return [
    `${fact.operation} had text in ${fact.field} that was withheld, since it holds masked data. Say so if the answer depends on it.`,
  ];
}

function describeList(fact: CellFact): string[] {
  if (!('rows' in fact)) return [];
  const { code, operation, calls, rows } = fact;
  const extent = {
    list_whole: `the whole list, ${rows} rows`,
    list_scoped: `all ${rows} rows that your role may see, which may not be all that the company has`,
    list_first: `only the first ${rows} rows`,
  }[code];
  return [`${operation} gave ${extent}${calls > 1 ? `, counted over ${calls} calls` : ''}.`];
}
