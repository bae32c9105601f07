import { describe, expect, it } from '@jest/globals';
import { encode } from 'gpt-tokenizer';
import { itWithMypy, mypyErrors, tscErrors } from '../../../test/support/type-checkers.js';
import {
  briefSignatureOf,
  catalogPrompt,
  describeOperation,
  type Operation,
  searchOperations,
} from './index.js';

const glossary = { status: '1 and 2 mean open', 呆滞料: 'inventory that has not moved' };

function operation(name: string, summary: string, more: Partial<Operation> = {}): Operation {
  return {
    name,
    summary,
    effect: 'read',
    parameters: [],
    returns: { list: true, fields: [] },
    ...more,
  };
}

const orders = operation('erp.get_orders', 'Lists orders', {
  parameters: [
    { name: 'supplier_id', type: 'int', required: true, description: 'Whose orders' },
    { name: 'from', type: 'date str', required: false },
  ],
  returns: {
    list: true,
    fields: [
      { name: 'status', type: '1|2|None' },
      { name: 'lines', type: 'list[dict]', fields: [{ name: 'unit price', type: 'Decimal' }] },
    ],
  },
  glossary,
});

describe('a description', () => {
  it.each([
    [
      'python',
      'bx.erp.get_orders(supplier_id: int, from_: date str = None) -> list[{lines: list[{"unit price": Decimal}], status: 1|2|None}]',
      'supplier_id',
    ],
    [
      'javascript',
      'bx.erp.getOrders({ supplierId: number, from?: date string }) -> {lines: {"unit price": number}[], status: 1|2|null}[]',
      'supplierId',
    ],
  ] as const)('is spelt as %s is', (language, signature, argument) => {
    expect(describeOperation(orders, language).split('\n  ')).toEqual([
      signature,
      '[read] Lists orders',
      `${argument}: Whose orders`,
      '"status" means: 1 and 2 mean open',
    ]);
  });

  it('in a list of many leaves out what is optional, if it is long', () => {
    const optional = Array.from({ length: 20 }, (_, n) => ({
      name: `p${n}`,
      type: 'str',
      required: false,
    }));
    const long = { ...orders, parameters: [...orders.parameters, ...optional] };
    expect(briefSignatureOf(long, 'python')).toBe('erp.get_orders(supplier_id: int, …)');
    expect(briefSignatureOf(long, 'javascript')).toBe('erp.getOrders({ supplierId: number, … })');
  });
});

describe('the prompt', () => {
  it('lists a small catalog as calls, with result shapes and the glossary', () => {
    expect(catalogPrompt([orders]).split('\n')).toEqual([
      'Operations:',
      'bx.erp.get_orders.frame(supplier_id=..., from_=None)',
      '  Lists orders (supplier_id is int; from_ is date str)',
      '  Returns DataFrame{status: 1|2|None, lines: list[dict]}',
      'Glossary:',
      '- status (erp): 1 and 2 mean open',
      '- 呆滞料 (erp): inventory that has not moved',
    ]);
    expect(catalogPrompt([orders], { languages: ['javascript'] })).toContain(
      'await bx.erp.getOrders({ supplierId: ..., from: undefined })',
    );
  });

  it.each([1, 30])(
    'stays small with 2,500 operations in %d connectors, and a long glossary',
    (count) => {
      const words = Object.fromEntries(
        Array.from({ length: 500 }, (_, n) => [`术语${n}`, '很长的解释'.repeat(4)]),
      );
      const many = Array.from({ length: 2500 }, (_, n) => ({
        ...orders,
        name: `c${n % count}.get_thing${n}`,
        glossary: words,
      }));
      const prompt = catalogPrompt(many);
      expect(prompt).toMatch(/^There are 2500 operations. Find them with print\(bx.search/);
      expect(encode(prompt).length).toBeLessThan(500);
    },
  );

  it('names every connector, with its description, however large the others are', () => {
    const large = [...Array(1000).keys()].map((n) => operation(`c${n % 60}.get_thing${n}`, ''));
    const connectorDescription = 'Leave and\nsalaries';
    const small = [...'abcde'].map((n) => operation(`hr.get_${n}`, '', { connectorDescription }));
    const prompt = catalogPrompt([...large, ...small]);
    expect(prompt.match(/^- c\d+ /gm)).toHaveLength(60);
    expect(prompt).toContain('- hr (5): Leave and salaries; hr.get_a, hr.get_b');
    expect(catalogPrompt(small)).toMatch(/^Connectors:\n- hr: Leave and salaries\nOperations:/);
  });
});

describe('a search', () => {
  const catalog = [
    orders,
    operation('erp.delete_order', 'Deletes an order', { effect: 'write' }),
    operation('erp.list_vendors', 'Lists vendors'),
    operation('erp.query_inventory', 'Stock by location'),
    operation('mes.gd_cx', '查询车间工单的完工情况'),
    operation('mes.sb_cx', '查询设备点检记录'),
  ];

  it.each([
    ['orders', 'erp.get_orders'],
    ['remove an order', 'erp.delete_order'],
    ['suppliers', 'erp.list_vendors'],
    ['invntory', 'erp.query_inventory'],
    ['ＩＮＶＥＮＴＯＲＹ', 'erp.query_inventory'],
    ['bx.erp.deleteOrder', 'erp.delete_order'],
    ['供应商名单', 'erp.list_vendors'],
    ['点检', 'mes.sb_cx'],
    ['equipment', 'mes.sb_cx'],
    ['哪些工单完工了', 'mes.gd_cx'],
    ['呆滞料', 'erp.query_inventory'],
    ['zebra', undefined],
  ])('for "%s" finds %s first', (query, name) => {
    expect(searchOperations(catalog, query)[0]?.name).toBe(name);
  });
});

describe('stubs for awkward names', () => {
  const strange = ['self', 'class', 'a-b', '数量', 'list'].map((name) => ({
    name,
    type: 'list["a|]\\"b"|1.5|bool|dict]|None',
    required: false,
    inBody: true,
    fields: [{ name: '@odata.etag', type: 'mystery' }],
  }));
  const awkward = [
    orders,
    operation('erp.list', 'Ends a comment */ and a string """ \\'),
    operation('erp.import', 'A keyword', { effect: 'write', parameters: strange }),
    operation('global.查询', 'Chinese', { returns: { list: false, fields: [], type: 'File' } }),
  ];

  itWithMypy('pass mypy', async () => {
    const code =
      'import bx\nbx.erp.import_(class_=[1.5])\nbx.global_.查询().text()\nbx.erp.list().append(1)\nbx.erp.get_orders()\n';
    expect(await mypyErrors(awkward, code)).toEqual([
      expect.stringMatching(/^cell.py:5: .*"supplier_id"/),
    ]);
  });

  it('pass tsc', async () => {
    const code =
      "await bx.erp.import({ 'a-b': [1.5] });\n(await tools.查询()).text();\nawait bx.erp.getOrders({});\nexport {};";
    expect(await tscErrors(awkward, code)).toEqual([expect.stringMatching(/^cell.mts\(3,/)]);
  });
});
