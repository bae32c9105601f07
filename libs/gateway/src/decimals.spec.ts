import { parseJson } from '@bx/contract';
import { Masker } from '@bx/policy';
import { expect, it } from '@jest/globals';
import * as fc from 'fast-check';
import { newTokens, rightsOf } from '../../../test/support/rights.js';
import { markDecimals } from './decimals.js';

const operation = { returns: { list: false, fields: [], decimals: ['total', 'lines.price'] } };
const mark = (json: string) => JSON.stringify(markDecimals(parseJson(json), operation));

it.each([
  ['12.50', '12.50E0'],
  ['7', '7E0'],
  ['"-0.10"', '-0.10E0'],
  ['1.5e3', '1500E0'],
  ['1e-7', '0.0000001E0'],
  ['-12.345E+2', '-1234.5E0'],
  ['0.05e1', '0.5E0'],
  ['"***"', '"***"'],
  ['"007"', '"007"'],
  ['null', 'null'],
])('sends the declared decimal %s as %s', (received, sent) => {
  expect(mark(`{"total":${received},"lines":[{"price":${received}}],"price":1.50}`)).toBe(
    `{"total":${sent},"lines":[{"price":${sent}}],"price":1.50}`,
  );
});

it.each([
  ['"9007199254740993"', '9007199254740993'],
  ['"12.50"', '12.50E0'],
  ['12.5', '12.5'],
  ['"INF"', '"INF"'],
])('sends another declared number, %s, as %s', (received, sent) => {
  const returns = { list: false, fields: [], numerals: ['n'] };
  const marked = markDecimals(parseJson(`{"n":${received},"zip":"10115"}`), { returns });
  expect(JSON.stringify(marked)).toBe(`{"n":${sent},"zip":"10115"}`);
});

it("keeps any number's digits through a row scope, the masks and the journal's JSON", () => {
  const rights = rightsOf({
    sales: {
      read: ['erp.*'],
      rows: [{ operations: ['erp.*'], where: 'has(row.id)' }],
      mask: { iban: 'token' },
      maskText: { card: 'redact' },
    },
  });
  const plain = fc.stringMatching(/^-?(0|[1-9]\d{0,25})(\.\d{1,25})?$/);
  const exponent = fc.stringMatching(/^([eE][-+]?\d{1,3})?$/);
  fc.assert(
    fc.property(plain, exponent, (digits, power) => {
      const row = (suffix: string) =>
        `{"id":${digits}${power},"total":${digits}${suffix},"more":[{"n":${digits}${power}}]}`;
      const scoped = rights
        .rowScope({ name: 'erp.get', effect: 'read' })
        .reveal(parseJson(row('')));
      const masked = new Masker(rights.masks, newTokens()).mask(scoped ?? null);
      const journalled = JSON.stringify(markDecimals(masked, operation));
      expect(JSON.stringify(parseJson(journalled))).toBe(row('E0'));
    }),
    { seed: 4, numRuns: 2000 },
  );
});
