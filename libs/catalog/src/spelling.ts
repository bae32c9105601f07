import type { Operation } from '@bx/plugin';
import { splitName } from './split-name.js';

export type Language = 'python' | 'javascript';

const PYTHON_KEYWORDS = new Set(
  `False None True and as assert async await break class continue def del elif else except finally
  for from global if import in is lambda nonlocal not or pass raise return try while with yield`.split(
    /\s+/,
  ),
);

/** Only where the step can be undone, so that no two names come to be spelt alike. */
export function camelName(name: string): string {
  return name.replace(/(?<=[\p{L}\p{N}])_([a-z])/gu, (_match, letter: string) =>
    letter.toUpperCase(),
  );
}

export function pythonName(name: string): string {
  return PYTHON_KEYWORDS.has(name) ? `${name}_` : name;
}

export function isIdentifier(name: string): boolean {
  return /^[\p{ID_Start}_]\p{ID_Continue}*$/u.test(name);
}

/** What code writes after `bx.` */
export function operationName(operation: Operation, language: Language): string {
  return splitName(operation)
    .map(language === 'python' ? pythonName : camelName)
    .join('.');
}

export function parameterName({ parameters }: Operation, name: string, language: Language): string {
  if (language === 'python') return pythonName(name);
  const camel = camelName(name);
  return parameters.some((other) => other.name === camel) ? name : camel;
}

/** The same for `PurchaseOrder` and `purchase_order`. */
export function plain(name: string): string {
  return name.replace(/[_-]/g, '').toLowerCase();
}
