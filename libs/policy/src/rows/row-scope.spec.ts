import { type Attributes, type Json, type JsonObject, parseJson } from '@bx/contract';
import { describe, expect, it } from '@jest/globals';
import * as fc from 'fast-check';
import { rightsOf, tenantOf } from '../../../../test/support/rights.js';
import { compileRowRules } from './row-condition.js';

const ORDERS = { name: 'erp.get_orders', effect: 'read' } as const;
const ORDER = { name: 'erp.get_order', effect: 'read', path: '/orders/{id}' } as const;
const CUSTOMER = { name: 'erp.get_customer', effect: 'read' } as const;
const [EU, US] = [
  { id: 1, region: 'EU' },
  { id: 2, region: 'US' },
];

const roleOf = (rule: object = {}) => ({
  read: ['erp.*'],
  write: ['erp.*'],
  rows: [{ operations: ['erp.get_order*'], where: 'region == user.region', ...rule }],
});
const rights = (rule?: object, attributes: Attributes = { region: 'EU' }) =>
  rightsOf({ sales: roleOf(rule) }, attributes);

describe('a row scope', () => {
  it('keeps the rows that it admits, however they spell the field, and no others', () => {
    const rows: Json[] = [
      EU,
      US,
      { Region: 'EU' },
      { id: 3 },
      { region: null },
      { ...EU, REGION: 'US' },
      'EU',
      ['EU'],
    ];
    expect(rights().rowScope(ORDERS).filter(rows)).toEqual([EU, { Region: 'EU' }]);
  });

  it('finds a record that it does not admit anywhere in a body', () => {
    const bodies: Json[] = [
      US,
      { errors: ['Partly read'], payload: { orders: [EU, US] } },
      { errors: ['Partly read'], payload: { orders: [EU] } },
      { message: 'No such order' },
      { message: 'Taken', order: { id: 2, amount: 5 } },
    ];
    const scope = rights().rowScope(ORDERS);
    expect(bodies.map((body) => scope.mayShowError(body, 400))).toEqual([
      false,
      false,
      true,
      true,
      false,
    ]);
  });

  it('shows why a read by id failed only if that is about the request', () => {
    const scope = rights().rowScope(ORDER);
    const shown = [404, 423].map((status) => scope.mayShowError({ message: 'Order 2' }, status));
    expect(shown).toEqual([true, false]);
  });

  it.each<[string, Attributes, string, string]>([
    ['region in user.regions', { regions: ['EU', 'UK'] }, '{"region":"UK"}', '{"region":"US"}'],
    ['owner.login == user.subject', {}, '{"owner":{"login":"ana"}}', '{"owner":{"login":"bo"}}'],
    ['row["区域"] == user.region', { region: '华东' }, '{"区域":"华东"}', '{"区域":"华北"}'],
    ['row.type != "secret"', {}, '{"type":"open"}', '{"type":"secret"}'],
    ['total <= user.limit', { limit: 100 }, '{"total":99.50}', '{"total":100.01}'],
    ['org == 9007199254740993', {}, '{"org":9007199254740993}', '{"org":9007199254740992}'],
    ['tags.exists(tag, tag == user.team)', { team: 'a' }, '{"tags":["a"]}', '{"tags":["b"]}'],
  ])('can be %s', (where, attributes, inside, outside) => {
    const rows = [inside, outside].map((row) => parseJson(row));
    expect(rights({ where }, attributes).rowScope(ORDERS).filter(rows)).toEqual([rows[0]]);
  });

  it.each([
    ['type != "secret"', 'write row.type'],
    ['region ==', 'is not valid'],
  ])('cannot be %s', (where, message) => {
    expect(() => compileRowRules(tenantOf({ roles: { sales: roleOf({ where }) } }))).toThrow(
      message,
    );
  });

  it.each<[Attributes, Json, string]>([
    [{}, EU, 'you have no attribute "region"'],
    [{ region: 'EU' }, { id: 1 }, 'it needs region in each record'],
  ])('that can judge no row says why', (attributes, row, reason) => {
    const scope = rights({ where: 'region != user.region' }, attributes).rowScope(ORDERS);
    expect(scope.filter([row])).toEqual([]);
    expect(() => scope.assertJudged()).toThrow(reason);
  });

  it('leaves no foreign record at any depth of any reply of the connector', () => {
    const { tree } = fc.letrec<{ tree: JsonObject }>((tie) => ({
      tree: fc
        .tuple(
          fc.constantFrom<JsonObject>(EU, US, {}),
          fc.dictionary(
            fc.constantFrom('orders', 'order', 'data', 'd', '__proto__'),
            fc.oneof(
              { maxDepth: 4 },
              fc.constant(null),
              tie('tree'),
              fc.array(tie('tree'), { maxLength: 2 }),
            ),
            { maxKeys: 2 },
          ),
        )
        .map(([own, children]) => ({ ...own, ...children })),
    }));
    const caller = rights();
    fc.assert(
      fc.property(tree, (reply) => {
        const shown = [
          caller.rowScope(ORDERS).reveal(reply),
          caller.rowScope(ORDERS).filter([reply]),
          caller.rowScope(CUSTOMER).reveal({ name: 'Acme', reply }),
          caller.rowScope(CUSTOMER).withoutForeign({ name: 'Acme', reply }),
          caller.rowScope(ORDERS).withoutForeign(reply),
        ];
        expect(JSON.stringify(shown)).not.toContain('US');
      }),
      { seed: 3, numRuns: 1000 },
    );
  });

  it('can be told which fields hold its records, and which do not', () => {
    const customer = { address: { region: 'WA' }, orders: [EU, US, { id: 3 }], latest: US };
    expect(
      rights({ nested: ['orders'], ignore: ['address'] })
        .rowScope(CUSTOMER)
        .reveal(customer),
    ).toEqual({
      address: { region: 'WA' },
      orders: [EU],
      latest: null,
    });
  });

  it('looks inside an envelope, and takes no expansion for one', () => {
    const reveal = (reply: Json) =>
      rights({ envelope: ['Orders'] })
        .rowScope(ORDER)
        .reveal(reply);
    const admitted: Json[] = [{ d: EU }, { Status: 'OK', Orders: [EU] }];
    expect(admitted.map(reveal)).toEqual(admitted);
    const refused: Json[] = [{ d: US }, { Status: 'OK', Orders: [US] }, { customer: EU }];
    expect(refused.map(reveal)).toEqual([undefined, undefined, undefined]);
  });

  it.each<JsonObject>([
    { compute: "'EU' as region" },
    { expand: 'orders($select=total)' },
    { select: ['orders/total'] },
  ])('refuses %j, which could forge or strip its field', (args) =>
    expect(() => rights().rowScope(CUSTOMER).checkArguments(args)).toThrow('reshapes'),
  );

  it('is widened only by a role that allows the same operation', () => {
    const seen = (other: object) =>
      rightsOf({ sales: roleOf(), other }, { region: 'EU' }).rowScope(ORDERS).filter([EU, US]);
    expect(seen({ read: ['erp.get_customer'] })).toEqual([EU]);
    expect(seen({ read: ['erp.get_orders'] })).toEqual([EU, US]);
    expect(seen(roleOf({ where: 'id == 2' }))).toEqual([EU, US]);
  });
});

describe('a scoped write', () => {
  const UPDATE = { name: 'erp.update_order', effect: 'write', record: ORDER.name } as const;

  it.each<[Json | undefined, Json, boolean]>([
    [EU, { ...EU, total: 5 }, true],
    [EU, null, true],
    [null, EU, true],
    [EU, US, false],
    [US, EU, false],
    [US, null, false],
    [EU, { total: 5 }, false],
    [EU, { ...EU, children: [US] }, false],
    [{ ...EU, children: [US] }, { ...EU, children: [] }, false],
    [{ d: EU }, { d: EU, total: 5 }, true],
    [{ d: EU }, { d: EU, region: 'US' }, false],
    [{ d: US }, { d: US, region: 'EU' }, false],
    [undefined, EU, false],
  ])('from %j to %j is admitted: %s', (before, after, expected) => {
    expect(rights().rowScope(UPDATE).admitsWrite(before, after)).toBe(expected);
  });

  it('needs no record if it is declared to create one', () => {
    const create = { name: 'erp.create_order', effect: 'write' } as const;
    const scope = rights({ creates: [create.name] }).rowScope(create);
    const bodies: Json[] = [EU, US, {}, [EU, US], null];
    expect(bodies.map((body) => scope.admitsWrite(undefined, body))).toEqual([
      true,
      false,
      false,
      false,
      false,
    ]);
  });

  it('goes unattended only within the rows of the role that says so', () => {
    const roles = {
      sales: { ...roleOf(), writeUnattended: ['erp.*'] },
      clerk: { write: ['erp.*'] },
    };
    const scope = rightsOf(roles, { region: 'EU' }).unattendedScope(UPDATE);
    expect([scope.admitsWrite(EU, EU), scope.admitsWrite(US, US)]).toEqual([true, false]);
  });
});
