import { flowsSchema } from '@bx/config';
import type { Field } from '@bx/plugin';
import { describe, expect, it } from '@jest/globals';
import type { FlowOperation } from './declared-fields.js';
import { findIdleFlows } from './idle-flows.js';
import { flowsOf, type OperationFlows } from './operation-flows.js';

type Types = { [name: string]: string | Types };

const fieldsOf = (types: Types): (Field & { required: boolean })[] =>
  Object.entries(types).map(([name, type]) => ({
    name,
    required: false,
    ...(typeof type === 'string' ? { type } : { type: 'dict', fields: fieldsOf(type) }),
  }));

function operation(name: string, takes: Types, gives: Types | string = {}): FlowOperation {
  const result =
    typeof gives === 'string' ? { fields: [], type: gives } : { fields: fieldsOf(gives) };
  const effect = /\.(get|query|fetch)/.test(name) ? 'read' : 'write';
  return { name, effect, parameters: fieldsOf(takes), returns: { list: false, ...result } };
}

const resolve = (one: FlowOperation, config = {}): OperationFlows =>
  flowsOf(flowsSchema.parse(config), one);

const INVOICE = operation(
  'erp.get_invoice',
  { account: 'str' },
  {
    id: 'str',
    due: 'date str',
    stage: '"open"|"str"',
    net: 'Decimal',
    note: 'str|None',
    zz_field7: 'str',
    supplier: { name: 'str', bankAccountNo: 'str', address: { line1: 'str' } },
    from: { email: 'str' },
    BankAccountDetails: 'str',
    收款账号: 'str',
    备注: 'str',
  },
);
const PAY = operation('erp.pay', {
  iban: 'str',
  from_account: 'str',
  valid_to: 'str',
  send_email: 'bool',
  memo: 'str',
  referenceForPayee: 'str',
  recipients: { name: 'str', handle: 'str' },
});
const QUERY = {
  ...operation('dwh.query', { sql: 'str' }),
  offers: [{ name: 'salaries', ruleName: 'dwh.salaries', columns: [], references: [] }],
};

describe('without config', () => {
  it('distrusts text unless it is a code or the address in a record', () => {
    expect(resolve(INVOICE).untrusted).toMatchObject({
      extent: 'fields',
      fields: ['note', 'zz_field7', 'supplier.name', 'from.email', '备注'],
    });
  });

  it('distrusts the addresses in a mail, but not those in a contact', () => {
    const gives = { id: 'str', recipients: 'list[str]' };
    const fieldsIn = (name: string): string[] =>
      resolve(operation(name, {}, gives)).untrusted.fields;
    expect(fieldsIn('office.get_emails')).toEqual(['recipients']);
    expect(fieldsIn('office.get_contact_by_email')).toEqual([]);
  });

  it('judges the fields of a result with no schema by their names', () => {
    const { untrusted } = resolve(operation('app.get_supplier', {}));
    const paths = [[], ['iban'], ['remarks'], ['metadata', 'iban']];
    expect(paths.map((path) => untrusted.has(path))).toEqual([true, false, true, true]);
  });

  it.each([
    operation('docs.get_terms', {}, 'str'),
    operation('docs.get_scan', {}, 'File'),
    operation('tools.fetch', { url: 'str' }),
    operation('drive.get_file', { id: 'str' }),
    QUERY,
  ])('distrusts all that $name returns', (one) => {
    expect(resolve(one).untrusted.has(['iban'])).toBe(true);
  });

  it('distrusts a field that the code could have named', () => {
    const list = operation('sap.get_orders', { apply: 'str' }, { ID: 'str' });
    expect(resolve(list).untrusted.has(['iban'])).toBe(true);
  });

  it('takes accounts and addresses for destinations, and of a read only web addresses', () => {
    expect(resolve(PAY).destinations.arguments).toEqual(['iban', 'recipients.handle']);
    expect(resolve(INVOICE).destinations.arguments).toEqual([]);
    const fetch = operation('web.fetch', { pageUrl: 'str' });
    expect(resolve(fetch).destinations.arguments).toEqual(['pageUrl']);
  });

  it.each([
    ['list', []],
    ['list[Any]', []],
    ['list[str]', ['domain']],
    ['str', ['domain']],
  ])("tells a search's domain from a web one: %s", (type, expected) => {
    const search = operation('erp.get_parties', { domain: type });
    expect(resolve(search).destinations.arguments).toEqual(expected);
  });

  it('finds each destination once, declared or not', () => {
    const args = { body: { iban: 'DE1', CC: ['a@b.example', ''] }, iban: 'DE1', account_no: 42 };
    expect(resolve(PAY).destinations.in(args)).toEqual([
      { argument: 'iban', value: 'DE1' },
      { argument: 'body.CC', value: 'a@b.example' },
      { argument: 'account_no', value: '42' },
    ]);
  });
});

describe('the config', () => {
  const source = (operations: string, ...fields: string[]): object[] => [
    { operations: [operations], ...(fields.length > 0 && { fields }) },
  ];

  it('replaces what was derived', () => {
    const untrusted = source('erp.*', 'note', 'bank_account_no');
    expect(resolve(INVOICE, { untrusted }).untrusted.fields).toEqual([
      'note',
      'supplier.bankAccountNo',
    ]);
    const destinations = { 'erp.*': ['iban'], 'erp.pay': ['memo'] };
    expect(resolve(PAY, { destinations }).destinations.arguments).toEqual(['memo']);
    const none = resolve(PAY, { destinations: { 'erp.pay': [] } });
    expect(none.destinations.in({ iban: 'DE1' })).toEqual([]);
  });

  it('lets a field beat a whole result, and a full name beat a pattern', () => {
    const has = (config: object, field: string): boolean =>
      resolve(INVOICE, config).untrusted.has([field]);
    const [all, own] = [source('erp.*'), source(INVOICE.name)];
    expect(has({ untrusted: all, trusted: source('erp.*', 'id') }, 'id')).toBe(false);
    expect(has({ untrusted: source('erp.*', 'id'), trusted: own }, 'id')).toBe(true);
    expect(has({ untrusted: all, trusted: own }, 'note')).toBe(false);
    expect(has({ untrusted: all, trusted: all }, 'id')).toBe(true);
  });

  it('finds the links in a text where it is told to', () => {
    const memo = 'See (https://a.example/x?y=1), www.b.example. Ask first.last@c.example for 1.50';
    const { destinations } = resolve(PAY, { links: { 'erp.pay': ['memo'] } });
    expect(destinations.in({ memo }).map(({ value }) => value)).toEqual([
      'https://a.example/x?y=1',
      'www.b.example',
    ]);
    expect(resolve(PAY).destinations.in({ memo })).toEqual([]);
  });

  it('makes a query as confidential as its tables', () => {
    const confidential = [{ operations: ['dwh.salaries'], notTo: ['mail.*'] }];
    const named = { ...operation('dwh.get_pay', {}), tables: ['salaries'] };
    const notTo = [QUERY, named, PAY].map((one) => resolve(one, { confidential }).notTo);
    expect(notTo).toEqual([['mail.*'], ['mail.*'], []]);
  });

  it('is reported where it is misspelt, and then takes no protection away', () => {
    const config = {
      untrusted: [...source('erp.get_invoice', 'notes'), ...source('dwh.query', 'note')],
      destinations: { 'erp.pay': ['ibn'], 'app.send': ['to'] },
      confidential: [{ operations: ['dwh.salaries'], notTo: ['erp.py'] }],
    };
    expect(findIdleFlows(flowsSchema.parse(config), [INVOICE, PAY, QUERY])).toEqual([
      expect.stringMatching(/^notes under untrusted is no field of erp.get_invoice. .*note/),
      expect.stringContaining('do not apply to dwh.query'),
      expect.stringMatching(/^ibn under destinations is no argument of erp.pay. .*iban/),
      expect.stringMatching(/^erp.py under notTo matches no operation. .*erp.pay/),
    ]);
    expect(resolve(INVOICE, config).untrusted.has(['note'])).toBe(true);
    expect(resolve(QUERY, config).untrusted.has(['iban'])).toBe(true);
    expect(resolve(PAY, config).destinations.arguments).toContain('iban');
  });
});
