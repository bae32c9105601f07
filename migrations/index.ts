import { Platform1798156800000 } from './1798156800000-platform.js';
import { AuditLog1798156800001 } from './1798156800001-audit-log.js';
import { Durability1798156800002 } from './1798156800002-durability.js';
import { Erasure1798156800003 } from './1798156800003-erasure.js';
import { Webhooks1798156800004 } from './1798156800004-webhooks.js';

/** In order. A released migration never changes: add another. */
export const MIGRATIONS = [
  Platform1798156800000,
  AuditLog1798156800001,
  Durability1798156800002,
  Erasure1798156800003,
  Webhooks1798156800004,
];
