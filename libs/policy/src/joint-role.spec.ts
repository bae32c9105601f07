import type { Attributes } from '@bx/contract';
import { describe, expect, it } from '@jest/globals';
import { tenantOf } from '../../../test/support/rights.js';
import { rowsCover } from './coverage.js';
import type { Operation } from './operation.js';
import { hasNarrowed } from './read-rights.js';
import { Rights } from './rights.js';
import { TableRows } from './tables/table-rows.js';

const list: Operation = { name: 'erp.get_orders', effect: 'read' };
const pay: Operation = { name: 'erp.pay', effect: 'write' };
const rule = (where: string) => [{ operations: ['erp.get_orders', 'dwh.orders'], where }];
const read = ['erp.*', 'dwh.*'];
const tenant = tenantOf({
  roles: {
    agent: { actFor: ['*@acme.com'] },
    all: { read, writeUnattended: ['erp.*'] },
    careful: { read, write: ['erp.*'] },
    regional: { read, rows: rule('region == user.region') },
    small: { read, rows: rule('amount < 100') },
    mine: { read, rows: rule('owner == user.subject') },
    masked: { read, mask: { amount: 'redact' } },
    files: { unmaskable: ['erp.*'] },
  },
});
const ORDERS = [
  { id: 1, region: 'north', amount: 5, owner: 'ana@acme.com' },
  { id: 2, region: 'north', amount: 500, owner: 'app' },
  { id: 3, region: 'south', amount: 5, owner: 'app' },
  { id: 4, region: 'south', amount: 500, owner: 'ana@acme.com' },
];

function joint(key: string[], person: string[], own: Attributes = {}, name = 'ana@acme.com') {
  return new Rights(tenant, {
    ...{ subject: 'app', roles: ['agent', ...key], attributes: own },
    ...{ onBehalfOf: name, person: { roles: person, attributes: { region: 'north' } } },
  });
}

describe('a key that acts for a person', () => {
  it.each<[string[], string[], Attributes, number[]]>([
    [['all'], ['regional'], {}, [1, 2]],
    [['all'], ['mine'], {}, [1, 4]],
    [['small'], ['all'], {}, [1, 3]],
    [['small'], ['regional'], {}, [1]],
    [['all'], ['regional', 'small'], {}, [1, 2, 3]],
    [['mine', 'small'], ['regional', 'mine'], {}, [1, 2]],
    [['regional'], ['regional'], { region: 'south' }, []],
    [['regional'], ['all'], { region: 'south' }, [3, 4]],
    [['all'], ['regional'], { region: 'south' }, [1, 2]],
    [['all'], [], {}, []],
  ])('with %j, for one with %j, sees only the rows of both', (key, person, own, ids) => {
    const rights = joint(key, person, own);
    const shown = ORDERS.filter(({ id }) => ids.includes(id));
    expect(rights.rowScope(list).filter(ORDERS)).toEqual(shown);
    if (person.length > 0) expect(rights.reviewScope(list.name).filter(ORDERS)).toEqual(shown);
  });

  it("filters a query's tables for each under their own attributes", () => {
    const columns = [{ name: 'region', type: 'str' }];
    const table = { name: 'orders', ruleName: 'dwh.orders', columns, references: [] };
    const query = { name: 'dwh.query', effect: 'read', offers: [table] } as unknown as Operation;
    const rights = joint(['regional'], ['regional'], { region: 'south' }).over([query]);
    const filter = new TableRows(rights.rows, query).of(query.offers![0]!, rights.rolesFor(query));
    expect(JSON.stringify(filter)).toMatch(/"and".*south.*north/);
  });

  it('writes unattended only if both may', () => {
    expect(joint(['all'], ['all']).needsApproval(pay)).toBe(false);
    expect(joint(['all'], ['careful']).needsApproval(pay)).toBe(true);
    expect(joint(['careful'], ['all']).needsApproval(pay)).toBe(true);
    expect(() => joint(['all'], ['small']).authorize(pay)).toThrow('roles of ana@acme.com (small)');
    expect(() => joint(['small'], ['all']).authorize(pay)).toThrow('roles of app');
  });

  it("cannot lift the person's masks with its own `unmaskable`", () => {
    expect(joint(['all', 'files'], ['masked']).mayReceive(list, 'file', undefined)).toBe(false);
    expect(joint(['all'], ['masked', 'files']).mayReceive(list, 'file', undefined)).toBe(true);
  });

  it('has nothing for someone whom `actFor` does not cover', () => {
    expect(joint(['all'], ['all'], {}, 'ana@acme.com.example').mayUse(list)).toBe(false);
  });

  it('has narrowed when either of the two has', () => {
    const before = joint(['all'], ['all']).readRights;
    expect(hasNarrowed(before, joint(['all'], ['small']).readRights)).toBe(true);
    expect(hasNarrowed(before, joint(['small'], ['all']).readRights)).toBe(true);
    expect(hasNarrowed(before, joint(['all'], ['all', 'small']).readRights)).toBe(false);
  });

  it("is covered by a viewer with the person's rules, and does not cover more than both", () => {
    const alone = (role: string) =>
      new Rights(tenant, { subject: 'bo', roles: [role], attributes: {} }).readRights;
    expect(rowsCover(alone('small'), joint(['all'], ['small']).readRights)).toBe(true);
    expect(rowsCover(joint(['all'], ['small']).readRights, alone('all'))).toBe(false);
  });
});
