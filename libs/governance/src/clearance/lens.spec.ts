import { expect, it } from '@jest/globals';
import { rightsOf, tokenizer } from '../../../../test/support/rights.js';
import { Lens } from './lens.js';

const session = rightsOf({ clerk: { read: ['*'] } }).readRights;
const viewer = rightsOf({ auditor: { mask: { iban: 'redact', amount: 'redact' } } });

it.each([
  [{ $select: 'label' }, [{ label: 'Eva DE89370400440532013000' }], [{ label: 'Eva [***]' }]],
  [{ fields: 'id,amount' }, [[1, 750]], [[1, '***']]],
])('masks a read by the fields that it asked for: %j', (args, value, shown) => {
  const view = new Lens(viewer, tokenizer).mask({ kind: 'read', args, value }, session);
  expect(view).toMatchObject({ shown, reason: { code: 'hidden_fields' } });
});
