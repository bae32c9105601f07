import type { Attributes } from '@bx/contract';
import { describe, expect, it } from '@jest/globals';
import { rightsOf, tenantOf } from '../../../test/support/rights.js';
import { explainAccess } from './explain-access.js';
import { findIdleRules } from './idle-rules.js';
import { hasNarrowed } from './read-rights.js';

const ALL = { read: ['erp.*'] };
const SCOPED = { ...ALL, rows: [{ operations: ['erp.*'], where: 'region == user.region' }] };
const ORDERS = {
  name: 'erp.get_orders',
  effect: 'read' as const,
  returns: { paths: ['id', 'Region', 'payee', 'payee.bankAccount', 'payee.bankAccount.iban'] },
};
const UPDATE = { name: 'erp.update_order', effect: 'write' as const };

describe('read rights', () => {
  type Setting = [roles: object, attributes?: Attributes, agents?: object];
  const narrows = (before: Setting, now: Setting) =>
    hasNarrowed(rightsOf(...before).readRights, rightsOf(...now).readRights);

  it.each<[string, Setting, Setting]>([
    ['a lost read', [{ a: ALL }], [{ a: { read: ['erp.get_*'] } }]],
    ['a new row rule', [{ a: ALL }], [{ a: SCOPED }]],
    ['the loss of an unscoped role', [{ a: SCOPED, b: ALL }], [{ a: SCOPED }]],
    ['a new text mask', [{ a: ALL }], [{ a: { ...ALL, maskText: { email: 'token' } } }]],
    ['lost files', [{ a: { ...ALL, unmaskable: ['erp.*'] } }], [{ a: ALL }]],
    [
      "a parent agent's shorter list",
      [{ a: ALL }, {}, { child: {}, parent: {} }],
      [{ a: ALL }, {}, { child: {}, parent: { allow: ['erp.get_orders'] } }],
    ],
  ])('narrow by %s, and not by its opposite', (_what, wide, narrow) => {
    expect([narrows(wide, narrow), narrows(narrow, wide)]).toEqual([true, false]);
  });

  it('depend on the attributes that a rule reads, and no others', () => {
    const before: Setting = [{ a: SCOPED }, { region: 'EU', desk: 1 }];
    expect(narrows(before, [{ a: SCOPED }, { region: 'US', desk: 1 }])).toBe(true);
    expect(narrows(before, [{ a: SCOPED }, { region: 'EU', desk: 2 }])).toBe(false);
  });
});

describe('an explanation', () => {
  it('names the settings that allow, mask and scope an operation', () => {
    const roles = {
      sales: { ...SCOPED, mask: { bank_account: 'partial' } },
      intern: { mask: { bank_account: 'token', salary: 'redact' }, maskText: { email: 'redact' } },
    };
    expect(explainAccess(rightsOf(roles), ORDERS)).toEqual({
      access: 'read',
      reasons: ['The role sales has erp.* under read.'],
      masks: [{ path: 'payee.bankAccount', kind: 'token', role: 'intern' }],
      textMasks: [{ pattern: 'email', kind: 'redact', role: 'intern' }],
      rows: [{ role: 'sales', rule: 'region == user.region' }],
      unmaskable: false,
    });
  });

  it('names what refuses one', () => {
    const agents = { child: {}, parent: { allow: ['erp.get_*'] } };
    expect(explainAccess(rightsOf({ sales: ALL }, {}, agents), UPDATE)).toMatchObject({
      access: 'denied',
      reasons: [
        'A parent agent allows only erp.get_*.',
        'No role (sales) has it under write or writeUnattended.',
      ],
    });
  });
});

it('lists the masks and rules that match nothing', () => {
  const tenant = tenantOf({
    roles: {
      fine: {
        ...SCOPED,
        write: ['erp.update_*'],
        mask: { bank_account: 'token', 'payee.bank-account': 'redact' },
      },
      odd: {
        read: ['erp.*', 'erp.get_ordres'],
        write: ['erp.get_orders'],
        mask: { bank_acount: 'token' },
        rows: [{ operations: ['erp.get_orders'], where: 'area == user.area' }],
      },
    },
    agents: { buyer: { allow: ['crm.*'] } },
    approvals: { rules: [{ name: 'Large', operations: ['erp.create_*'] }] },
  });
  expect(findIdleRules(tenant, [ORDERS, UPDATE])).toEqual([
    'Role odd: erp.get_ordres under read matches no read. Did you mean "erp.get_orders"?',
    'Role odd: erp.get_orders under write matches no write.',
    'Role odd: the mask on bank_acount matches no declared field. Did you mean "bankAccount"?',
    'Role odd: the row rule "area == user.area" reads area, which erp.get_orders does not declare, so it would be refused.',
    'Agent buyer: crm.* under allow matches no operation.',
    'Approval rule "Large": erp.create_* under operations matches no write.',
  ]);
});
