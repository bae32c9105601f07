import type { JsonObject } from '@bx/contract';
import { expect, it } from '@jest/globals';
import { computesFields } from './pieces.js';

it.each<[JsonObject, boolean]>([
  [{ id: 7 }, false],
  [{ sql: "SELECT s.id, iban FROM suppliers s WHERE id IN (1, 2) AND kind = 'a'" }, false],
  [{ sql: 'SELECT note iban FROM invoices' }, true],
  [{ sql: 'SELECT chr(71) || chr(66) AS iban' }, true],
  [{ sql: 'SELECT iban FROM invoices AS t (id, iban)' }, true],
  [{ sql: 'SELECT iban FROM suppliers WHERE false UNION SELECT note FROM invoices' }, true],
  [{ sql: 'SELECT iban FROM suppliers "where", invoices AS t (id, iban)' }, true],
  [{ sql: 'SELECT iban FROM /* where */ invoices AS t (id, iban)' }, true],
  [{ apply: 'compute(note as iban)' }, true],
  [{ $compute: 'note as iban' }, true],
])('a read with %j may have made up its fields: %s', (args, expected) => {
  expect(computesFields(args)).toBe(expected);
});
