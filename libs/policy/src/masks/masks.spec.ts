import type { MaskKind } from '@bx/config';
import { type Json, type JsonObject, parseJson } from '@bx/contract';
import { Keyring } from '@bx/runtime';
import { describe, expect, it } from '@jest/globals';
import * as fc from 'fast-check';
import { CallTokens } from '../tokens/call-tokens.js';
import { Tokenizer } from '../tokens/tokenizer.js';
import { MaskRules } from './mask-rules.js';
import { Masker } from './masker.js';
import { WITHHELD } from './stars.js';

const tokenizer = new Tokenizer(new Keyring('secret'), 'acme');
const rulesOf = (rules: Record<string, MaskKind>) => new MaskRules(Object.entries(rules));
const mask = (rules: Record<string, MaskKind>, value: Json, within?: string[]) =>
  new Masker(rulesOf(rules), new CallTokens(tokenizer)).mask(value, within);

describe('masking', () => {
  it('leaves no value at any depth, however its field is spelt', () => {
    const SECRET = 'DE89370400440532013000';
    const wrappers = fc.array(fc.oneof(fc.constant(null), fc.string(), fc.constant('__proto__')), {
      maxLength: 6,
    });
    const wrap = (value: Json, keys: (string | null)[]) =>
      keys.reduce<Json>((inner, key) => (key === null ? [1, inner] : { [key]: inner }), value);
    fc.assert(
      fc.property(
        fc.constantFrom('bank_account', 'bankAccount', 'BANK-ACCOUNT', 'supplier.bank_account'),
        fc.constantFrom<MaskKind>('redact', 'partial', 'token'),
        wrappers,
        wrappers,
        (field, kind, above, below) => {
          const masked = mask(
            { bank_account: kind },
            wrap({ [field]: wrap(SECRET, below) }, above),
          );
          expect(JSON.stringify(masked)).not.toContain(SECRET.slice(0, 8));
        },
      ),
      { seed: 1, numRuns: 1000 },
    );
  });

  it('keeps nulls and other fields, and shows nothing of a short value', () => {
    const row = parseJson('{"phone":"555-0142","pin":1234,"fax":null,"total":1.50}');
    expect(JSON.stringify(mask({ phone: 'partial', pin: 'partial', fax: 'redact' }, row))).toBe(
      '{"phone":"***0142","pin":"***","fax":null,"total":1.50}',
    );
  });

  it('follows a dotted path, also through the envelope of a page', () => {
    const row = { name: 'bolt', owner: { name: 'Ana' } };
    expect(mask({ 'owner.name': 'redact' }, row)).toEqual({ name: 'bolt', owner: { name: '***' } });
    expect(mask({ 'results.name': 'redact' }, row, ['results'])).toEqual({ ...row, name: '***' });
  });

  it('looks inside text that holds JSON, and leaves other text as it is', () => {
    const encoded = '[{"id": 9007199254740993, "salary": 90001}]';
    const masked = '[{"id":9007199254740993,"salary":"***"}]';
    const harmless = { spaced: '{ "id": 1 }', prose: '[urgent] call back' };
    expect(mask({ salary: 'redact' }, encoded)).toBe(masked);
    expect(mask({ salary: 'redact' }, { twice: JSON.stringify(encoded), ...harmless })).toEqual({
      twice: JSON.stringify(masked),
      ...harmless,
    });
    expect(mask({ salary: 'redact' }, '['.repeat(200) + encoded + ']'.repeat(200))).toBe(WITHHELD);
  });

  it.each<JsonObject>([
    { columns: ['id', 'salary'] },
    { columns: [{ field: 'id' }, { field: 'salary' }] },
    { types: ['int', 'int'], headers: ['Id', 'Salary'] },
    { schema: { fields: [{ name: 'id' }, { name: 'salary' }] } },
  ])('finds the column of a table with the header %j', (header) => {
    expect(mask({ salary: 'redact' }, { ...header, rows: [[1, 90001]] })).toEqual({
      ...header,
      rows: [[1, '***']],
    });
  });

  it('reads a dot or a nesting as one more separator', () => {
    const row = { 'Bank.Account': 'a', bank: { account: 'b' }, ownerName: 'c', name: 'd' };
    expect(mask({ bank_account: 'redact', 'owner.name': 'redact' }, row)).toEqual({
      'Bank.Account': '***',
      bank: { account: '***' },
      ownerName: '***',
      name: 'd',
    });
  });

  it('finds a field that is named beside its value', () => {
    const fields: Json = [
      { name: 'Salary', value: 90001 },
      { name: 'desk', value: 4 },
    ];
    expect(mask({ salary: 'redact' }, fields)).toEqual([
      { name: 'Salary', value: '***' },
      { name: 'desk', value: 4 },
    ]);
  });

  it("removes a masked field's value from the rest of an error", () => {
    const masker = new Masker(rulesOf({ iban: 'redact' }), new CallTokens(tokenizer));
    const body = { loc: ['body', 'iban'], input: 'DE89370400', msg: 'de89 3704 00 is taken' };
    expect(masker.maskErrorBody(body)).toBe(
      '{"loc":["body","iban"],"input":"***","msg":"[***] is taken"}',
    );
  });

  it('takes the strictest of several rules', () => {
    const rules = new MaskRules([
      ['iban', 'partial'],
      ['iban', 'redact'],
      ['iban', 'token'],
    ]);
    expect([rules.ruleAt(['iban'])?.kind, rules.fields]).toEqual(['redact', { iban: 'redact' }]);
  });

  it('gives tokens that are stable within a tenant and differ between tenants', () => {
    const tokens = [
      tokenizer,
      new Tokenizer(new Keyring('secret'), 'acme'),
      new Tokenizer(new Keyring('secret'), 'globex'),
    ].map((one) => one.tokenFor('x'));
    expect([
      tokens[0] === tokens[1],
      tokens[0] === tokens[2],
      tokens[0] === tokenizer.tokenFor('y'),
    ]).toEqual([true, false, false]);
  });
});
