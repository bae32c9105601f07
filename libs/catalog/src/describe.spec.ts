import { expect, it } from '@jest/globals';
import { withKeys } from './field-order.js';
import { describeOperation, type Operation, parseDescribed } from './index.js';

const text = (name: string) => ({ name, type: 'str' });
const filler = (word: string) =>
  [...Array(220).keys()].map((n) => text(`${word}Attribute${n}Text`));
const FIELDS = [
  ...['createdAt', 'CreatedByUser', 'LastChangeDateTime'].map(text),
  ...filler('Header'),
  { name: 'to_Item', type: 'list[dict]', fields: [...filler('Item'), text('material_ID')] },
  ...['currency_code', 'Supplier', 'PurchaseOrder'].map(text),
];

function operation(name: string, more: Partial<Operation>): Operation {
  const returns = { list: false, fields: [] };
  return {
    name: `sap.${name}`,
    summary: 'Orders',
    effect: 'read',
    parameters: [],
    returns,
    ...more,
  };
}

const [LIST, UPDATE] = withKeys([
  operation('list_orders', { returns: { list: true, fields: FIELDS } }),
  operation('update_order', {
    effect: 'write',
    parameters: [
      { ...text('purchase_order'), required: true },
      ...FIELDS.map((field) => ({
        ...field,
        required: false,
        inBody: true,
        description: 'A note',
      })),
    ],
  }),
  operation('get_supplier', { parameters: [{ ...text('supplier'), required: true }] }),
]);

function pagesOf(described: Operation, maxChars: number) {
  const pages = [describeOperation(described, 'python', { maxChars })];
  for (let next; (next = /describe "(.+)"\.$/.exec(pages.at(-1)!)?.[1]);) {
    pages.push(describeOperation(described, 'python', { maxChars, ...parseDescribed(next) }));
  }
  return pages;
}

it('leads with keys and relations, and leaves who changed the record for last', () => {
  const [first, ...rest] = pagesOf(LIST!, 4000);
  expect(first).toContain(
    'list[{Supplier: str, PurchaseOrder: str, currency_code: str, to_Item: list[dict], HeaderAttribute0Text',
  );
  expect(first).not.toMatch(/created/i);
  expect(rest.join('\n')).toMatch(/returns LastChangeDateTime: str\nreturns to_Item.material_ID/);
});

it.each([
  [LIST!, 4000],
  [LIST!, 600],
  [UPDATE!, 4000],
  [UPDATE!, 600],
])('fits each page in its budget, and leaves no field out (%#)', (described, maxChars) => {
  const pages = pagesOf(described, maxChars);
  expect(Math.max(...pages.map((page) => page.length))).toBeLessThan(maxChars - 100);
  const names = FIELDS.flatMap((field) => [field, ...('fields' in field ? field.fields : [])]);
  const all = pages.join('\n');
  expect(names.filter(({ name }) => !all.includes(`${name}:`))).toEqual([]);
  const page = pages.length + 1;
  expect(() => describeOperation(described, 'python', { maxChars, page })).toThrow('ends on page');
});
