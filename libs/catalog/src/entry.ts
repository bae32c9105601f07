import type { CatalogItem } from '@bx/api';
import { signatureOf } from './describe.js';
import type { Operation } from './operation.js';
import type { Language } from './spelling.js';

interface Rights {
  mayUse(operation: Operation): boolean;
  needsApproval(operation: Operation): boolean;
}

export function toItem(operation: Operation, rights: Rights, language?: Language): CatalogItem {
  const { name, summary, effect } = operation;
  const signature = signatureOf(operation, language);
  return { name, summary, effect, signature, access: accessTo(operation, rights) };
}

function accessTo(operation: Operation, rights: Rights): CatalogItem['access'] {
  if (!rights.mayUse(operation)) return 'denied';
  if (operation.effect === 'read') return 'read';
  return rights.needsApproval(operation) ? 'approval' : 'unattended';
}
