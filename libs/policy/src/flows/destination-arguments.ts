import type { FlowsConfig } from '@bx/config';
import { type JsonObject, scalarText } from '@bx/contract';
import { plainName } from '../field-names.js';
import { leavesOf } from '../leaves.js';
import { matchesPattern } from '../patterns.js';
import {
  type DeclaredField,
  declaredLeaves,
  type FlowOperation,
  isClosedType,
  isDeclaredIn,
  isNamedBy,
} from './declared-fields.js';
import { leadsSomewhere, namesWebAddress } from './vocabulary.js';

/** Mail and chat programs also make a link of a bare `example.com/page`. */
const LINK =
  /\b[a-z][a-z\d+.-]{1,20}:\/\/[^\s<>"'`]+|(?<![\p{L}\p{N}@._-])(?:[\p{L}\p{N}-]{1,63}\.){1,10}\p{L}{2,24}(?![\p{L}\p{N}@-]|\.[\p{L}\p{N}])(?:[/?#][^\s<>"'`]*|:\d[^\s<>"'`]*)?/giu;

export interface Destination {
  /** A dotted path without array positions. */
  argument: string;
  value: string;
}

/** The arguments of one operation that say where money or data goes. */
export interface DestinationArguments {
  arguments: string[];
  /** Text arguments in which each web address counts. */
  links: string[];
  origin: 'config' | 'derived';
  /** Each value once. Arguments that the schema does not declare are judged by their names. */
  in(args: JsonObject): Destination[];
}

export function destinationArguments(
  config: FlowsConfig,
  operation: FlowOperation,
): DestinationArguments {
  const declared = declaredLeaves(operation.parameters);
  const listed = namesFor(config.destinations, operation.name);
  const links = namesFor(config.links, operation.name) ?? [];
  // A misspelt name must not leave the real argument unguarded.
  const overrides = listed?.every((name) => isDeclaredIn(declared, name)) ?? false;
  const closed = new Set(
    declared
      .filter((one) => isClosedType(one.type) || isSearchFilter(one))
      .map(({ path }) => keyOf(path)),
  );

  const isDerived = (path: string[]): boolean =>
    !closed.has(keyOf(path)) &&
    // An account that a read filters by goes no further than the system that is asked.
    (operation.effect === 'write' ? leadsSomewhere(path) : namesWebAddress(path.at(-1) ?? ''));
  const isDestination = (path: string[]): boolean =>
    !!listed?.some((name) => isNamedBy(name, path)) || (!overrides && isDerived(path));

  const valuesAt = (path: string[], text: string): string[] => {
    if (isDestination(path)) return [text];
    return links.some((name) => isNamedBy(name, path)) ? linksIn(text) : [];
  };
  return {
    arguments: [
      ...declared.filter(({ path }) => isDestination(path)).map(({ path }) => path.join('.')),
      ...(declared.length === 0 ? (listed ?? []) : []),
    ],
    links: links.filter((name) => declared.length === 0 || isDeclaredIn(declared, name)),
    origin: overrides ? 'config' : 'derived',
    in: (args) => {
      const found = leavesOf(args).flatMap(({ leaf, path }) => {
        const text = leaf === null || typeof leaf === 'boolean' ? '' : scalarText(leaf);
        const values = text.trim() ? valuesAt(path, text) : [];
        return values.map((value) => ({ argument: path.join('.'), value }));
      });
      // A body's fields come after the body itself, so the shorter name is the one that stays.
      return [...new Map(found.map((one) => [one.value, one])).values()];
    },
  };
}

/** In Odoo and Tryton, a `domain` that is a list holds a search's conditions, and no web address. */
function isSearchFilter({ path, type }: DeclaredField): boolean {
  return path.at(-1) === 'domain' && /^list\b(?!\[str\])/.test(type);
}

/** An operation's own entry replaces those of the patterns that match it. */
function namesFor(entries: Map<string, string[]>, name: string): string[] | undefined {
  const matching = [...entries].filter(([pattern]) => matchesPattern(pattern, name));
  if (matching.length === 0) return undefined;
  return entries.get(name) ?? matching.flatMap(([, names]) => names);
}

/** The same for a field of the body whether it comes alone or within `body=`. */
function keyOf(path: string[]): string {
  return path
    .map(plainName)
    .join('.')
    .replace(/^body\./, '');
}

function linksIn(text: string): string[] {
  return (text.match(LINK) ?? []).map((link) => link.replace(/[.,;:!?)\]]{1,10}$/, ''));
}
