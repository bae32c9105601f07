// What the name of a field, an argument or an operation says about who writes it and where it leads.

import { wordsOf } from '../field-names.js';

const setOf = (words: string): Set<string> => new Set(words.trim().split(/\s+/));

const WEB = setOf('url uri href link webhook endpoint callback host hostname domain website');
const PARTY = setOf(`iban bban bic swift routing account acct bankaccount wallet payee beneficiary
  creditor counterparty recipient receiver destination address addr email mail mailto cc bcc phone telephone
  mobile fax channel participant attendee invitee`);
/** `ship_to` is a destination, and `valid_to` is not. */
const SENDING = setOf('ship send pay remit deliver forward reply mail transfer wire copy');
/** `account_number` is still an account. */
const QUALIFIER = setOf('id number no nr num list line detail identification');
/** These accounts and addresses are one's own. */
const OWN = setOf('from source sender debtor gl ledger expense revenue');
/** Within a recipient, these describe it and do not locate it. */
const DESCRIPTIVE = setOf('name label type kind role status reference currency');

const CODE = setOf(`id uuid guid key code number no nr num sku status state type kind category
  currency country region city zip postcode street plant unit uom language locale timezone date time
  at on timestamp created updated modified version etag amount price total quantity qty balance`);
/** Whoever sends a message or a document chooses all that is in these, addresses included. */
const AUTHORED = setOf(`note comment remark memo description text body content message subject
  summary payload metadata attachment header from sender reply cc bcc extracted`);
const CARRIER = setOf(`web webpage http url browse scrape crawl download file document attachment
  mail email inbox message`);

const CHINESE_WEB = /(网址|链接)$/;
const CHINESE_PARTY = /(账号|帐号|账户|卡号|收款人|收款方|收件人|抄送|地址|邮箱|电话|手机号?)$/;
const CHINESE_CODE = /(编号|编码|代码|单号|状态|类型|币种|币别|单位|日期|时间|金额|数量|单价)$/;

function isIn(words: Set<string>, word = ''): boolean {
  return [word, word.replace(/s$/, ''), word.replace(/es$/, '')].some((one) => words.has(one));
}

function lettersOf(name: string): string[] {
  return wordsOf(name).filter((word) => !/^\d+$/.test(word));
}

/** Its words up to the one that says what it is: `bank`, `account` for `bankAccountNo2`. */
function stemOf(name: string): string[] {
  const all = lettersOf(name);
  // `referenceForPayee` is a reference.
  const words = all.indexOf('for') > 0 ? all.slice(0, all.indexOf('for')) : all;
  return words.slice(0, words.findLastIndex((word) => !isIn(QUALIFIER, word)) + 1);
}

export function namesWebAddress(name: string): boolean {
  return isIn(WEB, stemOf(name).at(-1)) || CHINESE_WEB.test(name);
}

function namesDestination(name: string): boolean {
  const stem = stemOf(name);
  if (namesWebAddress(name) || CHINESE_PARTY.test(name)) return true;
  if (stem.some((word) => OWN.has(word))) return false;
  if (stem.at(-1) === 'to') return stem.length === 1 || isIn(SENDING, stem.at(-2));
  return isIn(PARTY, stem.at(-1)) || /^(sort|swift|bank|bic)code$/.test(stem.slice(-2).join(''));
}

/** True of `iban` and of `shipping_address.street`, but not of `recipient.name`. */
export function leadsSomewhere(path: string[]): boolean {
  const own = path.at(-1) ?? '';
  if (namesDestination(own)) return true;
  const describes = (word: string): boolean => isIn(DESCRIPTIVE, word) || isIn(AUTHORED, word);
  return path.some(namesDestination) && !lettersOf(own).some(describes);
}

/** Text is taken for an outsider's unless its name says that it is a code or a record's own address. */
export function isFreeText(path: string[]): boolean {
  const own = path.at(-1);
  if (own === undefined) return true;
  if (isIn(CODE, lettersOf(own).at(-1)) && !leadsSomewhere([own])) {
    return path.slice(0, -1).some(isAuthored);
  }
  return path.some(isAuthored) || !(leadsSomewhere(path.slice(-2)) || CHINESE_CODE.test(own));
}

function isAuthored(name: string): boolean {
  const words = lettersOf(name);
  return /^to(recipients)?$/.test(words.join('')) || words.some((word) => isIn(AUTHORED, word));
}

/** Such an operation hands on what someone else made, so even the names of its fields are theirs. */
export function namesCarrier(operation: string): boolean {
  const [subject = ''] = operation.split('_by_');
  return lettersOf(subject).some((word) => isIn(CARRIER, word));
}
