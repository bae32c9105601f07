// From JavaScript's names to the catalog's. The proxy knows what exists and what is allowed.

import { BxError } from './errors.js';
import { request } from './transport.js';

export interface CatalogItem {
  name: string;
  summary: string;
  effect: 'read' | 'write';
}

interface Description {
  text: string;
  effect: CatalogItem['effect'];
  arguments?: string[];
}

/** Its snake_case form can be told without the catalog: no digits, acronyms or underscores. */
const PLAIN_CAMEL_CASE = /^[a-z\d_]+\.[a-z]+([A-Z][a-z]+)*$/;
const SNAKE_CASE = /^[a-z\d_]+\.[a-z\d]+_[a-z\d_]*$/;

let names: Promise<string[]> | undefined;
const descriptions = new Map<string, Promise<Description>>();

/** The catalog may change between cells. */
export function forgetCatalog(): void {
  names = undefined;
  descriptions.clear();
}

export function search(query: string): Promise<CatalogItem[]> {
  return request('catalog.search', { query, language: 'javascript' });
}

export function descriptionOf(name: string): Promise<Description> {
  const description =
    descriptions.get(name) ?? request('catalog.describe', { name, language: 'javascript' });
  descriptions.set(name, description);
  return description;
}

/** Takes `erp.getOrders`, `erp.get_orders`, or `getOrders` if one connector alone has it. */
export function catalogName(given: string): string | Promise<string> {
  if (SNAKE_CASE.test(given)) return given;
  return PLAIN_CAMEL_CASE.test(given) ? snakeCase(given) : lookUp(given);
}

async function lookUp(given: string): Promise<string> {
  const all = await (names ??= search('').then((items) => items.map(({ name }) => name)));
  const comparable = (name: string): string =>
    given.includes('.') ? name : name.slice(name.indexOf('.') + 1);

  const exact = all.filter((name) => [name, camelCase(name)].map(comparable).includes(given));
  const found = exact.length > 0 ? exact : all.filter((name) => alike(comparable(name), given));
  if (found.length > 1) {
    const choices = found.map((name) => `bx.${camelCase(name) === given ? name : camelCase(name)}`);
    throw new BxError('unknown_operation', `${given} could be ${choices.join(' or ')}. Use one.`);
  }
  // The proxy's refusal of an unknown name says which is nearest.
  return found[0] ?? snakeCase(given);
}

export function hasCamelCaseKeys(args: object): boolean {
  return Object.keys(args).some((key) => /[A-Z]/.test(key));
}

/** `supplierId` stands for `supplier_id`. Whatever else is unknown, the proxy refuses. */
export async function withDeclaredKeys(name: string, args: object): Promise<object> {
  const description = await descriptionOf(name).catch(() => undefined);
  const declared = description?.arguments ?? [];
  const declaredKey = (key: string): string => {
    const [match, another] = declared.filter((candidate) => alike(candidate, key));
    return match && !another && !Object.hasOwn(args, match) ? match : key;
  };
  return Object.fromEntries(Object.entries(args).map(([key, value]) => [declaredKey(key), value]));
}

function alike(one: string, other: string): boolean {
  const bare = (name: string): string => name.replace(/[-_]/g, '').toLowerCase();
  return bare(one) === bare(other);
}

function snakeCase(name: string): string {
  return name.replace(/[A-Z]/g, (capital) => `_${capital.toLowerCase()}`);
}

function camelCase(name: string): string {
  return name.replace(/_([a-z])/g, (_match, letter: string) => letter.toUpperCase());
}
