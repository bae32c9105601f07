import { describe, expect, it } from '@jest/globals';
import { rightsOf } from '../../../../test/support/rights.js';
import { hasNarrowed } from '../read-rights.js';
import { idleMasks, relatedFields } from './mask-reach.js';
import { MaskRules } from './mask-rules.js';

const caught = (field: string, keys: string) => {
  const rules = new MaskRules([[field, 'redact']]);
  return keys.split(' ').filter((key) => rules.ruleOver([key]));
};

describe('a mask by name', () => {
  it.each([
    ['amount', 'netAmount amount_gross amounts NETAMOUNT FAllAmount WRBTRAMOUNT amount2 Amount__c'],
    [
      'amount',
      'amount@OData.Community.Display.V1.FormattedValue amount_display ＡＭＯＵＮＴ 含税amount',
    ],
    ['iban', 'payeeIBAN IBANs IBANNumber PAYEEIBAN ibanno creditor.iban_formatted'],
    ['salary', 'salaries basesalary salary_to_date salaryFullTime'],
    ['due_date', 'paymentDueDate'],
    ['wages', 'hourlyWage'],
    ['phone', 'telephone mobilephone PhoneNumber'],
    ['bank_account', 'payeeBankAccountNo BANKACCOUNTS bank.accountNumber'],
    ['owner.phone', 'ownerPhone owner.homePhone'],
    ['金额', '含税金额 金额合计 F金额'],
  ])('on %s covers %s', (field, keys) => expect(caught(field, keys)).toEqual(keys.split(' ')));

  it.each([
    ['amount', 'paramount TANTAMOUNT isParamount mount seaMountain dataMount'],
    ['iban', 'taliban Libanon ibanez mediBank'],
    [
      'rate',
      'RateChangeDate rate_updated_by corporate generated strategy separateLines operated_by',
    ],
    ['age', 'page message package agent usage percentage'],
    ['phone', 'microphone phonetic'],
    ['account', 'accountant accounting'],
    ['owner.phone', 'phone buyer.phone'],
    ['金额', '金属 额度'],
  ])('on %s leaves %s', (field, keys) => expect(caught(field, keys)).toEqual([]));
});

describe('maskExcept', () => {
  const sales = { mask: { amount: 'redact' }, maskExcept: ['amount_unit', 'tax.amount'] };
  const kinds = (roles: object, ...keys: string[]) => {
    const { masks } = rightsOf(roles);
    return keys.map((key) => masks.ruleOver([key])?.kind);
  };

  it('frees a field and its annotations, and no other', () => {
    const free = ['amountUnit', 'amount_unit@odata.type', 'tax.amount'];
    expect(kinds({ sales }, ...free)).toEqual(free.map(() => undefined));
    expect(kinds({ sales }, 'amount', 'amount_unit_price')).toEqual(['redact', 'redact']);
  });

  it("does not lift another role's mask", () => {
    const intern = { mask: { amount: 'partial' } };
    expect(kinds({ sales, intern }, 'amount_unit')).toEqual(['partial']);
    expect(kinds({ intern, other: { maskExcept: ['amount_unit'] } }, 'amount_unit')).toEqual([
      'partial',
    ]);
  });

  it("lets a field's own mask decide within a role, and the strictest between roles", () => {
    const own = { mask: { account: 'redact', bank_account: 'token' }, maskExcept: ['account'] };
    expect(kinds({ own }, 'bankAccount', 'account')).toEqual(['token', 'redact']);
    expect(kinds({ own, b: { mask: { account: 'redact' } } }, 'bankAccount')).toEqual(['redact']);
  });

  it('narrows rights when it is removed, and not when it is added', () => {
    const [strict, loose, noted] = [[], ['amount_unit'], ['note']].map(
      (maskExcept) => rightsOf({ sales: { ...sales, maskExcept } }).readRights,
    );
    expect([hasNarrowed(loose!, strict!), hasNarrowed(noted!, strict!)]).toEqual([true, true]);
    expect([hasNarrowed(strict!, loose!), hasNarrowed(loose!, loose!)]).toEqual([false, false]);
  });

  it('does not narrow a session that an earlier version stored', () => {
    const roles = { a: { mask: { amount: 'redact' } }, b: { mask: { net_amount: 'partial' } } };
    const now = rightsOf(roles).readRights;
    expect(hasNarrowed({ ...now, roleMasks: undefined }, now)).toBe(false);
  });
});

it('tells an operator what a mask catches, and which exceptions do nothing', () => {
  const declared = ['amount', 'lines.netAmount', 'amount_unit', 'amounts.currency', 'paramount'];
  const maskExcept = ['amount_unit', 'amount_unti', 'amounts.currency'];
  const role = { mask: { amount: 'redact' as const }, maskExcept };
  expect(relatedFields(role, declared)).toEqual([
    'the mask on amount also covers netAmount, amounts.',
  ]);
  expect(idleMasks(role, declared)).toEqual([
    'amount_unti under maskExcept matches no declared field. Did you mean "amount_unit"?',
    expect.stringContaining('amounts.currency under maskExcept frees nothing'),
  ]);
});
