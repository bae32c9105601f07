// The English that operations are named in. A word that is in no list is taken for a noun.

import { split } from 'change-case';

const IRREGULAR = new Map([
  ['people', 'person'],
  ['children', 'child'],
]);

/** Singular and in lower case: `lateOrders` is `late` and `order`. */
export function wordsOf(name: string): string[] {
  return split(name.normalize('NFKC')).map((word) => singular(word.toLowerCase()));
}

export function isPlural(name: string, noun: string): boolean {
  return split(name).some((word) => word.toLowerCase() !== noun && wordsOf(word)[0] === noun);
}

/** Only has to give a word and its plural the same form. */
function singular(word: string): string {
  if (word.length <= 2) return word;
  return (
    IRREGULAR.get(word) ??
    word
      .replace(/(?<=..)ies$/, 'y')
      .replace(/(?<=ss|x|ch|sh|[^aeiou]us)es$/, '')
      .replace(/(?<![su])s$/, '')
  );
}

function setOf(words: string): Set<string> {
  return new Set(words.split(/\s+/).map(singular));
}

export const CREATING = setOf('create add new insert place');

/** What follows one of these says how records are chosen, and not what they are. */
export const PREPOSITIONS = setOf('by per for from with without in on at using');

/** Verbs, states and padding: `get_all_late_orders_v2` is about orders. */
const NOT_NOUNS = setOf(`get list fetch read show view load retrieve describe post put patch set
  update edit change modify upsert save delete remove close cancel approve reject submit release
  confirm reopen mark assign move merge copy do make a an the of to and my mine one
  api rest odata svc srv service data info detail header record row result top open late overdue
  due pending recent latest last next active current old draft urgent large big unpaid paid
  outstanding day daily week weekly month monthly quarter year yearly today date period csv json
  xml pdf xlsx`);

/** What lists happenings, to records of any kind. */
const FEED_WORDS = 'document activity event feed audit log changelog timeline';
export const FEEDS = setOf(FEED_WORDS);

/** A way to reach records that does not say which. */
export const GATEWAYS = setOf(`search find query lookup export import download dump all any batch
  bulk execute run call invoke action command rpc graphql sql entity object sync archive ${FEED_WORDS}`);

/** Figures that are worked out over many records. */
export const SUMMARIES = setOf(`count total sum summary aggregate average avg stat statistic metric
  report overview breakdown ranking trend`);

/** Figures that do not say what they are worked out from, whatever else their name holds. */
export const FIGURES = setOf('revenue turnover spend spending backlog kpi dashboard analytics');

/** What exists only within another record. */
export const PARTS = setOf('line position entry note comment attachment history status state');

/** With a kind's name before it, a list of choices: `order_types`. */
export const CHOICES = setOf('type status category reason template');

/** Kinds of their own in any system, even one that has no read for a single such record. */
export const MASTER_DATA = setOf(`supplier vendor customer client contact part product item material
  article warehouse plant site store location carrier employee person user department company
  account address currency country inventory stock level price payment bank factory health healthz`);

export const IDENTIFIERS = setOf('id no nr num number key ref reference code uuid guid');

export const ROWS_KEY = /^(d|results?|items|value|data|rows|records|nodes)$/i;

/** What else APIs put beside their rows. It may hold figures over them. */
export const WRAPPING = /^_?(meta|metadata|links|paging|pagination|code|msg|errors?|object)$|^@/i;

const PAGING =
  setOf(`count total page size limit offset next cursor token has more success ok status
  message query`);

export function isAboutAPage(field: string): boolean {
  return wordsOf(field).every((word) => PAGING.has(word));
}

/** `sales_by_month` and `daily_sales` add orders up, where `list_sales` lists them. */
export function namesSalesFigures(words: string[]): boolean {
  return /\bsale (by|per)\b|\b(dai|week|month|quarter|year)ly sale\b/.test(words.join(' '));
}

export function isFigureWord(word: string): boolean {
  return SUMMARIES.has(word) || FIGURES.has(word);
}

export function isNoun(word: string): boolean {
  const isListed = [NOT_NOUNS, CREATING, PREPOSITIONS, GATEWAYS, SUMMARIES, IDENTIFIERS].some(
    (words) => words.has(word),
  );
  return !isListed && !/^v?\d+$|^.{3,}[^e]ed$/.test(word);
}

/** Records of every kind have such fields, so they do not tell one kind from another. */
export function isCommonField(name: string): boolean {
  const word = wordsOf(name)[0] ?? '';
  return isBareId(name) || /^(name|status|state|type|description|created|updated)$/.test(word);
}

/** As an argument, it picks a record. A `reference` or a `code` may be just a value to store. */
export function couldBeAnyId(name: string): boolean {
  return /^(id|uuid|key|number)$/.test(wordsOf(name).join(' '));
}

/** `id` or `number`, which does not say of what. */
export function isBareId(name: string): boolean {
  return wordsOf(name).every((word) => IDENTIFIERS.has(word));
}
