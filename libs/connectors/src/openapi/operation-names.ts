import { snakeCase } from 'change-case';

export interface Endpoint {
  method: string;
  path: string;
  operationId?: string;
}

/**
 * Names each endpoint by its operationId in snake_case. Where names clash, an id that was already
 * written that way keeps it and the rest add their route, so no name depends on the file's order.
 */
export function nameEndpoints<T extends Endpoint>(endpoints: T[]): (T & { name: string })[] {
  const wanted = (endpoint: T): string =>
    identifier(endpoint.operationId ?? '') || routeName(endpoint);
  return [...Map.groupBy(endpoints, wanted)].flatMap(([name, rivals]) => {
    const exact = rivals.length === 1 ? rivals : rivals.filter((one) => one.operationId === name);
    return rivals.map((endpoint) => ({
      ...endpoint,
      name: exact.length === 1 && exact[0] === endpoint ? name : `${name}__${routeName(endpoint)}`,
    }));
  });
}

/** A parameter keeps its own name if code can write it. */
export function argumentName(wireName: string): string {
  return /^[\p{L}_][\p{L}\p{N}_]*$/u.test(wireName) ? wireName : identifier(wireName) || wireName;
}

function routeName({ method, path }: Endpoint): string {
  return identifier(`${method} ${path.replaceAll('{', 'by ')}`);
}

export function identifier(text: string): string {
  return snakeCase(String(text), { locale: false }).replace(/^\d/, 'n$&');
}
