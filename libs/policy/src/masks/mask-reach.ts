// How a role's masks meet the fields that a catalog declares, in sentences for `bx doctor`.

import { didYouMean } from '@bx/contract';
import { MaskRules, type RoleMasks } from './mask-rules.js';
import { MaskedName } from './masked-name.js';

const MAX_LISTED = 12;

/** A role's masks also apply to what its holder reads through other roles. */
export function idleMasks(role: RoleMasks, declared: string[]): string[] {
  const paths = keysOf(declared);
  const leaves = new Set(paths.map((keys) => keys.at(-1) ?? ''));
  const unmatched = (setting: string, field: string): string =>
    `${setting} matches no declared field.${didYouMean(field, leaves)}`;

  const masks = Object.entries(role.mask).flatMap((setting) => {
    const rules = new MaskRules([setting]);
    const isUsed = paths.some((keys) => rules.ruleAt(keys));
    return isUsed ? [] : unmatched(`the mask on ${setting[0]}`, setting[0]);
  });
  const rules = new MaskRules([role]);
  const exceptions = role.maskExcept.flatMap((field) => {
    const name = new MaskedName(field);
    const named = paths.filter((keys) => name.isNameOf(keys));
    if (named.length === 0) return unmatched(`${field} under maskExcept`, field);
    return named.every((keys) => rules.ruleOver(keys))
      ? `${field} under maskExcept frees nothing: it has a mask of its own, or is inside a masked field.`
      : [];
  });
  return [...masks, ...exceptions];
}

/** The fields that each mask catches besides the one that it names. */
export function relatedFields(role: RoleMasks, declared: string[]): string[] {
  const rules = new MaskRules([role]);
  const caught = keysOf(declared).flatMap((keys) => {
    const rule = rules.ruleOver(keys.slice(0, -1)) ? undefined : rules.ruleAt(keys);
    if (!rule || new MaskedName(rule.field).isNameOf(keys)) return [];
    return { field: rule.field, key: keys.at(-1) };
  });
  return [...Map.groupBy(caught, ({ field }) => field)].map(([field, fields]) => {
    const keys = [...new Set(fields.map(({ key }) => key))];
    const more = keys.length > MAX_LISTED ? ` and ${keys.length - MAX_LISTED} more` : '';
    return `the mask on ${field} also covers ${keys.slice(0, MAX_LISTED).join(', ')}${more}.`;
  });
}

/** Each path, and each one above it. */
function keysOf(declared: string[]): string[][] {
  const paths = [...new Set(declared)].flatMap((path) =>
    path.split('.').map((_, depth, keys) => keys.slice(0, depth + 1).join('.')),
  );
  return [...new Set(paths)].map((path) => path.split('.'));
}
