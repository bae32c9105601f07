import type { Operation } from '@bx/plugin';

export function splitName({ name }: Pick<Operation, 'name'>): [connector: string, own: string] {
  const dot = name.indexOf('.');
  return [name.slice(0, dot), name.slice(dot + 1)];
}
