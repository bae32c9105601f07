import type { Entity, Table } from '@bx/plugin';

interface Parameter {
  name: string;
  type?: string;
  required?: boolean;
  inBody?: boolean;
}

/** What policy reads of an entry in the catalog. */
export interface Operation {
  name: string;
  effect: 'read' | 'write';
  summary?: string;
  parameters?: Parameter[];
  returns?: { list?: boolean; type?: string; paths?: string[]; fields?: { name: string }[] };
  path?: string;
  tables?: string[];
  offers?: Table[];
  /** Set on the read that stands for one of a query's tables. */
  queriedBy?: string;
  entity?: Entity;
  record?: string;
  isSupplied?: boolean;
}

export function connectorOf(dotted: string): string {
  return dotted.split('.')[0] ?? '';
}

/** Every field that an operation is known to return. */
export function declaredPaths({ returns }: Operation): string[] {
  return returns?.paths ?? returns?.fields?.map(({ name }) => name) ?? [];
}

/** Those of them that are not within another. */
export function declaredFields({ returns }: Operation): string[] {
  const outer = returns?.paths?.filter((path) => !path.includes('.'));
  return returns?.fields?.map(({ name }) => name) ?? outer ?? [];
}

export function requiredNames({ parameters = [] }: Operation): string[] {
  return parameters.filter(({ required }) => required).map(({ name }) => name);
}
