import type { JsonObject } from '@bx/contract';
import { checkReach, hiddenInFigures } from '@bx/policy';
import { beforeAll, expect, it } from '@jest/globals';
import { connect } from '../support/connector.js';
import { serve } from '../support/http-server.js';
import { rightsOf } from '../support/rights.js';

const type = (name: string, keys: string[], fields: string[], relations: string[]) => `
  <EntityType Name="${name}"><Key>${keys.map((key) => `<PropertyRef Name="${key}"/>`).join('')}</Key>
    ${[...keys, ...fields].map((field) => `<Property Name="${field}" Type="Edm.${field === 'Net' ? 'Decimal' : 'String'}"/>`).join('')}
    ${relations.map((one) => one.replace(/(\w+): (.*)/, '<NavigationProperty Name="$1" Type="$2"/>')).join('')}
  </EntityType>`;

const METADATA = `<edmx:Edmx Version="4.0" xmlns:edmx="http://docs.oasis-open.org/odata/ns/edmx"><edmx:DataServices>
<Schema Namespace="S" xmlns="http://docs.oasis-open.org/odata/ns/edm">
  ${type('Vendor', ['Vendor'], ['Region'], ['Deals: Collection(S.Deal)'])}
  ${type('Deal', ['Deal'], ['Plant', 'Net'], ['Lines: Collection(S.Line)', 'Seller: S.Vendor'])}
  ${type('Line', ['Deal', 'Line'], ['Kind'], ['Steps: Collection(S.Step)', 'Goods: S.Article'])}
  ${type('Step', ['Deal', 'Line', 'Step'], [], [])}
  ${type('Article', ['Article'], [], ['Uses: Collection(S.Line)'])}
  <Function Name="Above"><Parameter Name="least" Type="Edm.Decimal"/><ReturnType Type="Collection(S.Deal)"/></Function>
  <Action Name="Split" IsBound="true"><Parameter Name="it" Type="S.Deal"/><ReturnType Type="Collection(S.Deal)"/></Action>
  <EntityContainer Name="All"><FunctionImport Name="Above" Function="S.Above"/>
    ${['Vendor', 'Deal', 'Line', 'Step', 'Article'].map((name) => `<EntitySet Name="${name}s" EntityType="S.${name}"/>`).join('')}
  </EntityContainer>
</Schema></edmx:DataServices></edmx:Edmx>`;

let erp: Awaited<ReturnType<typeof connect>>;

beforeAll(async () => {
  const { url } = await serve((_request, response) => {
    response.setHeader('content-type', 'application/xml');
    return METADATA;
  });
  erp = await connect({ odata: url });
});

const role = (rows: object[], read = ['*']) => ({ read, write: ['*'], rows });
const atPlant = (operations = ['erp.get_deals']) => ({ operations, where: 'Plant == "A"' });
const ofKind = { operations: ['erp.list_lines'], where: 'Kind == "open"' };

/** What the caller gets of a row that the service sends, or the reason for the refusal. */
function outcome(roles: object, name: string, args: JsonObject, row: JsonObject = {}) {
  const rights = rightsOf(roles, {}, {}, erp.connector.operations);
  const operation = erp.operationOf(name);
  try {
    rights.authorize(operation);
    checkReach(rights, operation, args, erp.connector.reachOf!(operation, args));
    return rights.rowScope(operation, args).reveal(row);
  } catch (error) {
    return (error as Error).message;
  }
}

const lines = [
  { Kind: 'open', Steps: [{ Step: '1' }] },
  { Kind: 'secret', Steps: [] },
];
const deals = [
  { Plant: 'A', Lines: lines },
  { Plant: 'B', Lines: lines },
];
const vendor = { Vendor: '1', Deals: deals };
const outside = expect.stringContaining('outside your row scope');

it.each<[string, object, unknown]>([
  ['a rule on one read of their kind', { a: role([atPlant()]) }, [deals[0]]],
  [
    'a pattern that also names their parts',
    { a: role([atPlant(['erp.*deals*', 'erp.*lines*'])]) },
    [deals[0]],
  ],
  [
    'a rule on their parts too',
    { a: role([atPlant(), ofKind]) },
    [{ Plant: 'A', Lines: [lines[0]] }],
  ],
  ['a rule with a misspelt field', { a: role([{ ...atPlant(), where: 'Plnt == "A"' }]) }, outside],
  [
    'a rule on a field that only the vendor has',
    { a: role([{ operations: ['erp.list_deals'], where: 'Region == "A"' }]) },
    outside,
  ],
  ['a second role that has no rule', { a: role([atPlant()]), b: role([]) }, deals],
  [
    'a second role that reads every deal and no line',
    { a: role([atPlant()]), b: role([], ['erp.list_deals']) },
    [deals[0], { Plant: 'B', Lines: [] }],
  ],
])('expanded records follow %s', (_title, roles, expected) => {
  const shown = outcome(roles, 'get_vendors', { Vendor: '1', expand: 'Deals/Lines/Steps' }, vendor);
  expect(typeof shown === 'string' ? shown : (shown as JsonObject).Deals).toEqual(expected);
});

it.each<[string, JsonObject, unknown]>([
  ['list_deals', { filter: "Lines/any(l: l/Steps/any(s: s/Step eq '1'))" }, { Plant: 'A' }],
  ['list_vendors', { apply: 'groupby((Region))' }, { Plant: 'A' }],
  ['list_articles', { expand: 'Uses' }, outside],
  ['list_deals', { expand: 'Lines/Goods/Uses' }, outside],
  ['list_deals', { filter: "Seller/Deals/any(d: d/Plant eq 'B')" }, outside],
  ['list_vendors', { expand: 'Deals($orderby=Net;$top=1)' }, outside],
  ['list_vendors', { apply: 'aggregate(Deals/Net with sum as all)' }, outside],
  ['list_steps', {}, expect.stringContaining('via')],
])('under a rule on deals, %s(%j)', (name, args, expected) => {
  expect(outcome({ a: role([atPlant()]) }, name, args, { Plant: 'A' })).toEqual(expected);
});

it('refuses to write parts that a rule of their own might hide', () => {
  const args = { Deal: '1', Lines: [{ Line: '1' }] };
  expect(outcome({ a: role([ofKind]) }, 'update_deals', args)).toEqual(outside);
  expect(outcome({ a: role([]) }, 'update_deals', args)).toEqual({});
});

it('takes an amount that a function is given for a bound on a masked one', () => {
  const masking = (mask: object) => outcome({ a: { read: ['*'], mask } }, 'above', { least: 5 });
  expect([masking({ Net: 'redact' }), masking({ Plant: 'redact' })]).toEqual([
    expect.stringContaining('masked field'),
    {},
  ]);
});

it("leaves other plants' deals out of an action's reply", () => {
  const rights = rightsOf({ a: role([atPlant()]) }, {}, {}, erp.connector.operations);
  const scope = rights.rowScope(erp.operationOf('deals_split'), { Deal: '1' });
  expect([scope.withoutForeign(deals), scope.withoutForeign(deals[1]!)]).toEqual([
    [deals[0]],
    null,
  ]);
});

it.each<[object, JsonObject, boolean[]]>([
  [{ mask: { Net: 'redact' } }, { apply: 'aggregate(Deals/Net with sum as all)' }, [false, true]],
  [{ mask: { Net: 'redact' } }, { apply: 'aggregate($count as all)' }, [false, false]],
  [role([atPlant()]), { expand: 'Deals($count=true)' }, [true, false]],
  [role([atPlant()]), { expand: 'Deals' }, [false, false]],
])(
  "for a viewer with %j, someone else's list of vendors with %j hides rows and values: %j",
  (viewer, args, expected) => {
    const rights = rightsOf({ viewer }, {}, {}, erp.connector.operations);
    const { hasRows, hasValues } = hiddenInFigures(rights, erp.operationOf('list_vendors'), args);
    expect([hasRows, hasValues]).toEqual(expected);
  },
);
