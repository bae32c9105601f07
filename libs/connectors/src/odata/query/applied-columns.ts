import { split, type Token } from './tokens.js';

/** The fields that rows have after the steps of an `apply`, given those that they had before. */
export function columnsAfter(apply: Token[], before: string[]): string[] {
  const after = split(apply, '/').reduce((columns, [step, ...bracket]) => {
    const items = split(bracket.slice(1, -1), ',');
    if (step?.text === 'aggregate') return items.map(nameOf);
    if (step?.text === 'compute') return [...columns, ...items.map(nameOf)];
    if (step?.text !== 'groupby') return columns;
    const [groups = [], within] = items;
    const grouped = split(groups.slice(1, -1), ',').map(nameOf);
    return within ? [...grouped, ...columnsAfter(within, columns)] : grouped;
  }, before);
  return [...new Set(after)];
}

/** Its alias, or where its path starts: `supplier/name` comes as an object under `supplier`. */
function nameOf(item: Token[]): string {
  return item.at(item.at(-2)?.text.toLowerCase() === 'as' ? -1 : 0)?.text ?? '';
}
