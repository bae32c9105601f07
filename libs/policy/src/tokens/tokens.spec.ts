import type { MaskKind, MaskSetting, TextPattern } from '@bx/config';
import type { Json, JsonObject } from '@bx/contract';
import { describe, expect, it } from '@jest/globals';
import { newTokens, tokenizer } from '../../../../test/support/rights.js';
import { MaskRules } from '../masks/mask-rules.js';
import { checkMaskedArguments } from '../masks/masked-arguments.js';
import { Masker } from '../masks/masker.js';
import { TokenRestorer } from './restore-tokens.js';

const IBAN = 'DE89370400440532013000';
const RECORD = { iban: IBAN, salary: 90001, surname: "O'Neil", contact: 'ana@example.com' };
const [iban, salary, surname, contact] = Object.values(RECORD).map((value) =>
  tokenizer.tokenFor(String(value)),
) as [string, string, string, string];

const FIELDS: Record<string, MaskSetting> = {
  iban: { token: 'account' },
  payee_account: { token: 'account' },
  salary: 'token',
  surname: 'token',
  phone: 'redact',
};
const rulesOf = (fields = FIELDS, text: [TextPattern, MaskKind][] = [['email', 'token']]) =>
  new MaskRules(Object.entries(fields), text);

const reader = newTokens();
new Masker(rulesOf(), reader).mask(RECORD);
const vault = reader.takeUnsaved();

function send(effect: 'read' | 'write', args: JsonObject, rules = rulesOf(), tokens = newTokens()) {
  checkMaskedArguments(rules, effect, args);
  return new TokenRestorer(rules, tokens, vault).restore(effect, args);
}

describe('a token', () => {
  it.each<[JsonObject, JsonObject]>([
    [{ IBAN: iban }, { IBAN }],
    [{ salary_eq: salary }, { salary_eq: 90001 }],
    [{ iban_in: [iban] }, { iban_in: [IBAN] }],
    [{ filter: { iban: { eq: iban } } }, { filter: { iban: { eq: IBAN } } }],
    [{ payeeAccount: iban }, { payeeAccount: IBAN }],
    [{ creditorIban: iban }, { creditorIban: IBAN }],
    [{ domain: ['|', ['iban', 'in', [iban]]] }, { domain: ['|', ['iban', 'in', [IBAN]]] }],
    [{ filters: `[["iban", "=", "${iban}"]]` }, { filters: `[["iban","=","${IBAN}"]]` }],
    [{ query: { iban: { $in: [iban] } } }, { query: { iban: { $in: [IBAN] } } }],
    [
      { rules: [{ field: 'iban', op: 'eq', value: iban }] },
      { rules: [{ field: 'iban', op: 'eq', value: IBAN }] },
    ],
    [{ email: contact }, { email: RECORD.contact }],
    [{ contact }, { contact: RECORD.contact }],
    [
      { filter: `Id gt 3 and (Surname eq '${surname}' or Salary eq ${salary})` },
      { filter: "Id gt 3 and (Surname eq 'O''Neil' or Salary eq 90001)" },
    ],
    [{ where: `Bank.Iban=="${iban}"` }, { where: `Bank.Iban=="${IBAN}"` }],
  ])('is restored in the equality %j', (args, sent) => expect(send('read', args)).toEqual(sent));

  it('is restored in an assignment to its own kind of field', () => {
    expect(send('write', { body: { payee_account: iban, Salary: salary } })).toEqual({
      body: { payee_account: IBAN, Salary: 90001 },
    });
  });

  it("is restored under a related name, in a name and value pair, and in a write's condition", () => {
    const args = (value: string) => ({
      where: { iban: value },
      body: { debtorIBAN: value, custom: [{ name: 'IBAN', type: 'text', value }] },
    });
    expect(send('write', args(iban))).toEqual(args(IBAN));
  });

  it.each<['read' | 'write', JsonObject]>([
    ['write', { message: `{"iban": "${iban}"}` }],
    ['read', { name: iban }],
    ['read', { salary: iban }],
    ['read', { q: iban }],
    ['read', { contact_gt: contact }],
    ['read', { filter: `Name eq '${iban}'` }],
    ['write', { note: iban, text: `Pay to ${iban}`, title: contact }],
  ])('stays a token in the %s %j', (effect, args) => expect(send(effect, args)).toEqual(args));

  it.each<JsonObject>([
    { iban: IBAN },
    { iban_in: [iban, IBAN] },
    { salary_gt: salary },
    { salarygt: salary },
    { salary_exceeding: salary },
    { domain: [['salary', '>', salary]] },
    { rule: { field: 'salary', value: salary, mode: 'fuzzy' } },
    { salary: salary, salary_op: 'gt' },
    { min: { salary } },
    { phone: iban },
    { filter: `Salary gt ${salary}` },
    { filter: `Bonus add Salary eq ${salary}` },
    { filter: `Iban eq '${iban}' and startswith(Iban, 'DE')` },
    { filter: `Name eq 'x or Iban eq '${iban}' or Name eq ''` },
    { filter: String.raw`Name eq 'a\' ' or Salary gt 5 or Name eq 'b'` },
    { filter: String.raw`{"\u0073alary": {"$gt": 5}}` },
    { where: `Iban=="${iban}".Substring(0, 3)` },
    { orderby: 'Name,Salary desc' },
    { sort_field: 'payee-account' },
    { sysparm_query: 'active=true^ORDERBYsalary' },
    { expand: 'Staff($orderby=Salary)' },
    { compute: 'Salary mul 1 as x' },
    { select: 'id,x:salary' },
  ])('does not open the way to %j', (args) =>
    expect(() => send('read', args)).toThrow('filters or sorts on a masked field'),
  );

  it.each<JsonObject>([{ select: 'Id,Salary' }, { filter: "Kind eq 'phone' and Id gt 3" }])(
    'is not needed for %j',
    (args) => expect(send('read', args)).toEqual(args),
  );

  it('is never written where it would replace a real value', () => {
    const refusal = 'cannot be restored there';
    expect(() => send('write', { salary: iban })).toThrow(refusal);
    expect(() => send('write', { salary }, rulesOf({ salary: 'redact' }))).toThrow(refusal);
    expect(() => send('write', { salary }, rulesOf({}))).toThrow(refusal);
  });

  it('is not restored for a caller whose masks would let the value back', () => {
    expect(send('read', { contact, salary }, rulesOf({}, []))).toEqual({ contact, salary });
  });

  it('that the vault does not have is an error, not a filter that matches nothing', () => {
    expect(() => send('read', { iban: tokenizer.tokenFor('x') })).toThrow('not a known token');
  });

  it('comes back in place of its value, however the system repeats that', () => {
    const tokens = newTokens();
    send('write', { iban, salary, surname }, rulesOf(), tokens);
    const reply: Json = {
      message: "Paid de89 3704 0044 0532 0130 00 for O'NEIL",
      link: `/accounts/${IBAN}?pay=90001`,
      amounts: [90001, 190001],
      [IBAN]: true,
    };
    expect(new Masker(rulesOf(), tokens).mask(reply)).toEqual({
      message: `Paid ${iban} for ${surname}`,
      link: `/accounts/${iban}?pay=${salary}`,
      amounts: [salary, 190001],
      [iban]: true,
    });
  });
});
