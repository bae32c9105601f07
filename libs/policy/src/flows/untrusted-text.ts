import type { FlowsConfig, FlowSource } from '@bx/config';
import { plainName } from '../field-names.js';
import { matchesAny } from '../patterns.js';
import {
  canHoldText,
  type DeclaredField,
  declaredLeaves,
  type FlowOperation,
  isDeclaredIn,
  isNamedBy,
  resultLeaves,
} from './declared-fields.js';
import { isFreeText, leadsSomewhere, namesCarrier, namesWebAddress } from './vocabulary.js';

/** What an outsider may have written in one operation's result. */
export interface UntrustedText {
  /** All of it but `except`; only `fields`; or, without a schema, each field as its name suggests. */
  extent: 'whole' | 'fields' | 'by_name';
  /** Dotted paths, or names as the config has them. */
  fields: string[];
  except: string[];
  origin: 'config' | 'derived';
  /** `path` has the keys above a value, without array positions. It is empty for bare text or a file. */
  has(path: string[]): boolean;
}

type Fallback = Pick<UntrustedText, 'extent' | 'origin' | 'has'>;

export function untrustedText(config: FlowsConfig, operation: FlowOperation): UntrustedText {
  const concerns = ({ operations }: FlowSource): boolean => matchesAny(operations, operation.name);
  const [untrusted, trusted] = [config.untrusted.filter(concerns), config.trusted.filter(concerns)];
  // Code names the columns of its own query, so a name there says nothing of what it holds.
  const namesIn = (sources: FlowSource[]): string[] =>
    operation.offers ? [] : sources.flatMap(({ fields = [] }) => fields);
  const [listed, except] = [namesIn(untrusted), namesIn(trusted)];

  const rest =
    forWholeResult(untrusted, trusted, operation.name) ??
    besideListed(listed, operation) ??
    derived(operation);
  const has = (path: string[]): boolean =>
    listed.some((name) => isNamedBy(name, path)) ||
    (!except.some((name) => isNamedBy(name, path)) && rest.has(path));

  const leaves = resultLeaves(operation);
  const declared = leaves.filter(({ path }) => has(path)).map(({ path }) => path.join('.'));
  const fields = rest.extent === 'whole' ? [] : leaves.length > 0 ? declared : listed;
  return { ...rest, fields, except, has };
}

/** A rule that names the operation in full beats a pattern. In a tie, the result is untrusted. */
function forWholeResult(
  untrusted: FlowSource[],
  trusted: FlowSource[],
  name: string,
): Fallback | undefined {
  const weightOf = (sources: FlowSource[]): number => {
    const whole = sources.filter(({ fields }) => !fields);
    return whole.some(({ operations }) => operations.includes(name)) ? 2 : Math.sign(whole.length);
  };
  if (weightOf(trusted) > weightOf(untrusted)) {
    return { extent: 'fields', origin: 'config', has: () => false };
  }
  if (weightOf(untrusted) > 0) return { extent: 'whole', origin: 'config', has: () => true };
  return undefined;
}

/** A list that names none of the operation's fields may be misspelt, so it replaces nothing. */
function besideListed(listed: string[], operation: FlowOperation): Fallback | undefined {
  const leaves = resultLeaves(operation);
  if (!listed.some((name) => isDeclaredIn(leaves, name))) return undefined;
  const typesAt = typesOf(leaves);
  const has = (path: string[]): boolean =>
    !typesAt(path) && (isFreeText(path) || hasAliases(operation));
  return { extent: 'fields', origin: 'config', has };
}

function derived(operation: FlowOperation): Fallback {
  const origin = 'derived';
  const leaves = resultLeaves(operation);
  if (leaves.length > 0) {
    const typesAt = typesOf(leaves);
    // Whoever sends a mail chooses its other recipients, too.
    const hasOthersAddresses = namesCarrier(operation.name);
    const isText = (path: string[]): boolean =>
      isFreeText(path) || (hasOthersAddresses && leadsSomewhere(path));
    const has = (path: string[]): boolean => {
      const declared = typesAt(path);
      if (!declared) return isText(path) || hasAliases(operation);
      return declared.some(canHoldText) && isText(path);
    };
    return { extent: 'fields', origin, has };
  }
  const { type = 'Any' } = operation.returns;
  if (!canHoldText(type)) return { extent: 'fields', origin, has: () => false };
  const mayHaveFields = /Any|dict|list(?!\[)/.test(type);
  return mayHaveFields && !isCarrier(operation)
    ? { extent: 'by_name', origin, has: isFreeText }
    : { extent: 'whole', origin, has: () => true };
}

/** Falls back on the last key, since code may get the rows of a result that is declared as their page. */
function typesOf(leaves: DeclaredField[]): (path: string[]) => string[] | undefined {
  const byPath = Map.groupBy(leaves, ({ path }) => path.join('.'));
  const byKey = Map.groupBy(leaves, ({ path }) => path.at(-1));
  return (path) => (byPath.get(path.join('.')) ?? byKey.get(path.at(-1)))?.map(({ type }) => type);
}

/** With `$apply` or `$compute`, code could give a note the name `iban`. */
function hasAliases({ parameters }: FlowOperation): boolean {
  return parameters.some(({ name }) => /^(apply|compute)$/.test(plainName(name)));
}

function isCarrier({ name, offers, parameters }: FlowOperation): boolean {
  const takesAddress = declaredLeaves(parameters).some(({ path }) => path.some(namesWebAddress));
  return !!offers || takesAddress || namesCarrier(name);
}
