import type { OpenApiDocument } from './document.js';

const KEY_PREDICATE = /\(([^()]*\{[^()]*)\)/g;

/**
 * Descriptions that are made from OData list an entity's keys as required, although the server
 * often generates them. Whether a create may leave one out is for the server to say.
 */
export function odataKeysOf({ root }: OpenApiDocument): string[] {
  const predicates = Object.keys(root.paths ?? {}).flatMap((path) => [
    ...path.matchAll(KEY_PREDICATE),
  ]);
  const keys = predicates.flatMap(([predicate]) => [...predicate.matchAll(/\{([^}]+)\}/g)]);
  const isOData = keys.length > 0 || 'x-odata-version' in root || 'x-sap-api-type' in root;
  return isOData ? [...new Set(['ID', 'up__ID', ...keys.map(([, name = '']) => name)])] : [];
}
