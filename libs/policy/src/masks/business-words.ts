const WORDS = `
  account actual add address adjusted alt annual approved authorized avg average balance bank base
  basic beneficiary bill billed billing birth book budget business buy buyer card cash cell charge
  client closing code company contact contract cost credit creditor currency current customer daily
  date day debit debtor default delivery destination discount display doc due emp employee end
  estimated eur exchange expected extra fax fee final first fixed foreign formatted freight from full
  gbp gross history holder home hourly id in incl excl info interest invoice item labor labour last
  legal limit list local loan main max middle min mobile monthly name net new no nr num number of office
  old open opening order orig original other our out outstanding own owner paid partner pay payable
  payee payer payment per personal planned prev previous price primary private purchase raw receiver
  recipient ref refund remaining rmb cny sale sales second secondary sell seller sender settlement
  ship shipping source standard start std str string sub sum supplier target tax tele text to total
  transaction txn type unit usd user val value vat vendor weekly work year yearly`;

const RUN_OF_WORDS = new RegExp(`^(?:${WORDS.trim().split(/\s+/).join('|')}){0,4}$`);

/** True of what commonly stands beside a field's name, as `pay` does in `PAYRATE`, and of nothing. */
export function isBusinessWords(letters: string): boolean {
  return RUN_OF_WORDS.test(letters);
}
