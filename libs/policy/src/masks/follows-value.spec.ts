import { type Json, parseJson } from '@bx/contract';
import { describe, expect, it } from '@jest/globals';
import * as fc from 'fast-check';
import { newTokens, tokenizer } from '../../../../test/support/rights.js';
import { MaskRules } from './mask-rules.js';
import { Masker } from './masker.js';
import { holdsStars, WITHHELD } from './stars.js';

const IBAN = 'DE89370400440532013000';
const TOKEN = tokenizer.tokenFor(IBAN);
const rules = new MaskRules([
  {
    mask: { amount: 'redact', iban: 'token', surname: 'redact', phone: 'partial', 金额: 'redact' },
    maskExcept: ['amount_unit', 'list_price'],
  },
]);
const masker = () => new Masker(rules, newTokens());

/** Masking what is masked changes nothing, since one viewer's masks go over another's. */
function mask(value: Json) {
  const masked = masker().mask(value);
  expect(masker().mask(masked)).toEqual(masked);
  return masked;
}

describe('a repeat', () => {
  it.each<[Json, string, string]>([
    [{ iban: IBAN }, `Eva ${IBAN}`, `Eva ${TOKEN}`],
    [{ iban: IBAN }, 'to de89 3704 0044 0532 0130 00.', `to ${TOKEN}.`],
    [{ iban: IBAN }, '/pay?to=DE89%203704%2000440532013000', `/pay?to=${TOKEN}`],
    [{ amount: 12345.6 }, '12,345.60 or 12.345,60 or 12 345,6', '[***] or [***] or [***]'],
    [{ amount: '-5000.00' }, 'Pay EUR5000, not 15000', 'Pay EUR[***], not 15000'],
    [{ amount: '€ 1.234,50' }, '共１２３４.５元', '共[***]元'],
    [{ amount: 1234.567 }, 'about 1,234.57', 'about [***]'],
    [{ amount: { value: 750, currency: 'EUR' } }, '750 EUR', '[***] EUR'],
    [{ amount: 773125 }, 'Pay €7,731.25', 'Pay €[***]'],
    [{ amount: '0007731.25' }, 'Pay 7731.25 or 07731,25', 'Pay [***] or [***]'],
    [{ amount: 5 }, '5 boxes at $5.00', '5 boxes at $[***]'],
    [{ amount: 42 }, 'Room 42 costs 42,00', 'Room 42 costs [***]'],
    [{ surname: 'Müller' }, 'MÜLLER, M%C3%BCller, Müllerin', '[***], [***], Müllerin'],
    [{ surname: '王芳' }, '请联系王芳确认', '请联系[***]确认'],
    [{ phone: '030 5550142' }, 'Call 030-555-0142', 'Call [***0142]'],
    [{ lines: [{ netAmount: 640 }] }, 'Refund 640', 'Refund [***]'],
    [{ changes: [{ field: 'amount', old: 640 }] }, 'Was 640', 'Was [***]'],
  ])('of %j is masked in %j', (record, label, masked) => {
    expect(mask({ label, ...(record as object) })).toMatchObject({ label: masked });
  });

  it('is masked as a field, as a key, and deep in the record', () => {
    const record = parseJson(
      `{"amount":5000.50,"total":-5000.5,"iban":"${IBAN}","id":"${IBAN}","by":{"${IBAN}":[{"text":"5000.5"}]}}`,
    );
    const by = { [TOKEN]: [{ text: '***' }] };
    expect(mask(record)).toEqual({ amount: '***', total: '***', iban: TOKEN, id: TOKEN, by });
  });

  it.each<Json>([
    { amount: 5, id: 5, grade: 5, note: '5 boxes' },
    { amount: 512, id: 512, name: 'Order 512' },
    { amount: 2024, quantity: 2024, due: '2024-03-01', reference: 'SO-2024', weight: 2024.5 },
    { amount: 0, tax: 0, fee: '$0' },
    { amount: 990, list_price: 990 },
    { amount_currency: 'Euro', note: 'Paid in Euro' },
  ])('is not seen in the chance likenesses of %j', (record) => {
    const others = Object.entries(record as object).slice(1);
    expect(mask(record)).toMatchObject(Object.fromEntries(others));
  });

  it('stays within its own record', () => {
    const rows = [
      { amount: 640, fee: 12 },
      { amount: 7, fee: 640 },
    ];
    const masked = rows.map((row) => ({ ...row, amount: '***' }));
    expect([mask(rows), mask({ rows })]).toEqual([masked, { rows: masked }]);
  });

  it('is found among the thousands of values of one reply', () => {
    const rows = Array.from({ length: 2000 }, (_, at) => ({
      amount: 1000 + at,
      surname: `Name${String.fromCharCode(97 + (at % 26))}`,
      fee: 2999 - at,
      note: `Pay ${1000 + at} to name${String.fromCharCode(97 + (at % 26))}`,
    }));
    expect(mask({ top: 'Most: 2,999', iban: IBAN, rows: [...rows, { note: IBAN }] })).toEqual({
      top: 'Most: [***]',
      iban: TOKEN,
      rows: [
        ...rows.map(({ fee }) => ({
          amount: '***',
          surname: '***',
          fee,
          note: 'Pay [***] to [***]',
        })),
        { note: TOKEN },
      ],
    });
  });

  it('is found in any format of any number', () => {
    const locales = fc.constantFrom('en-US', 'de-DE', 'fr-FR', 'de-CH', 'en-IN');
    fc.assert(
      fc.property(
        fc.integer({ min: 10_000, max: 2e9 }),
        locales,
        fc.boolean(),
        (cents, locale, isText) => {
          const written = (cents / 100).toLocaleString(locale, { minimumFractionDigits: 2 });
          const amount = isText ? (cents / 100).toFixed(2) : cents / 100;
          expect(mask({ amount, note: `Pay ${written} now` })).toMatchObject({
            note: 'Pay [***] now',
          });
        },
      ),
      { seed: 1, numRuns: 300 },
    );
  });
});

/** In these, 7 and Neil are the masked values, and everything else must come through. */
const expectMasked = (json: string) =>
  expect(JSON.stringify(mask(parseJson(json)))).toBe(json.replace(/"?\b7\b"?|"Neil"/g, '"***"'));

it.each([
  '{"id":1,"field":"amount","before":7,"after":7,"by":"ana"}',
  '{"Field_Caption":"Amount","Old_Value":"7","TotalAmt":7}',
  '{"meta_key":"_order_amount","meta_value":"7"}',
  '{"description":"Amount","value":7}',
  '{"tags":["amount"],"value":1}',
  '{"Columns":{"Column":[{"ColTitle":"Id"},{"ColTitle":"Amount"}]},"Rows":{"Row":[{"ColData":[{"value":"1"},{"value":"7"}]}]}}',
  '{"Name":"amount","NumberValue":7,"ValueType":"number"}',
  '{"FNAME":"NETAMOUNT","VALUE_OLD":"7","VALUE_NEW":"7"}',
  '{"field":"Net amount","fromString":"7","toString":"7"}',
  '{"field_id":[3,"Amount"],"old_value_float":7}',
  '{"op":"replace","path":"/lines/0/amount","value":7}',
  '{"attribute":{"name":"amount"},"values":[7,7]}',
  '{"column":"amount","oldState":7,"changed_to":7}',
  '{"type":"surname","value":"Neil"}',
  '{"字段":"含税金额","新值":7}',
  '{"changed":[["amount",7,7],["status","open","done"]]}',
  '{"pair":["amount",7]}',
  '[["amount",7],["id",1]]',
  '[["city","Rome"],["surname","Neil"]]',
])('a value is masked by the name beside it in %s', expectMasked);

it.each([
  '[["id","amount"],[1,7]]',
  '{"values":[["amount","region"],[7,"EU"],[7]]}',
  '{"values":[["March"],[],["id","Net Amount (EUR)","amount_unit"],["1","7","kg"]]}',
  '[["name","surname","city"],["Eva","Neil","Rome"]]',
  '[["id","field","new"],[1,"amount",7],[2,"region","EU"]]',
  '[["Report"],["id","amount",2023],[1,7,2]]',
  '[["id",1,2],["amount",7,7]]',
  '{"keys":["id","amount"],"values":[1,7]}',
  '{"manifest":{"schema":{"columns":[{"name":"id"},{"name":"amount"}]}},"result":{"rows":[[1,7]]}}',
  '{"schema":{"fields":[{"name":"id"},{"name":"amount"}]},"rows":[{"f":[{"v":"1"},{"v":"7"}]}]}',
  '{"Rows":[{"Cells":[{"Value":"Id"},{"Value":"Amount"}]},{"Rows":[{"Cells":[{"Value":"1"},{"Value":"7"}]}]}]}',
])('a cell is masked by its column in %s', expectMasked);

it.each([
  '{"name":"Phone case","value":20}',
  '{"type":"phone","text":"Called twice"}',
  '{"field":"amount_unit","after":"kg"}',
  '{"name":"amount","type":"decimal","nullable":true}',
  '{"fields":["amount","id","region"]}',
])('nothing is masked in %s', expectMasked);

it("a change log's sentence about a masked field loses its figures", () => {
  const entry = (field: string) => ({ field, summary: 'Went from 640 to 1,200.50' });
  expect(mask([entry('amount'), entry('weight')])).toEqual([
    { field: 'amount', summary: 'Went from [***] to [***]' },
    entry('weight'),
  ]);
});

describe('a sheet', () => {
  it('keeps its header from page to page', () => {
    const one = masker();
    one.mask([['id', 'amount']], ['values']);
    expect(one.mask([[2, 9]], ['values'])).toEqual([[2, '***']]);
  });

  it('without a header is named by the fields that were asked for', () => {
    const one = masker();
    one.noteRequest({ data: { FieldKeys: 'FID,FAmount' } });
    expect(one.mask([[2, 9]])).toEqual([[2, '***']]);
  });
});

describe('a text', () => {
  it.each([
    'id,amount,region\r\n1,«5»,EU\r\n\r\n2,"«1,200»","a ""b"",\nc"\r\n',
    'Export of March\namount;note\n«640,5»;pay «640,5»\n«9»;x',
    'id\tsurname\n1\t«Neil»',
    '金额,是否付款\n«5»,是',
    'Paid?,Amount approved by manager\nyes,«5»',
    '\ufeff"amount","is paid"\n"«5»","yes"',
    'The amount is «5».',
    'id, amount\n1, «5»',
    '<c r="amount">«5»</c>',
    'surname,city\n«Neil»,Rome',
    'Found:\n\n| id | **Amount** |\n|---|--:|\n| 1 | «5» |\n\nThat is all.',
    '| Field | Value |\n|-|-|\n| surname | «Neil» |\n| city | Rome |',
    '<o id="1" amount="«5»"><d:NetAmount currency="EUR">«5»</d:NetAmount><n>x</n></o>',
    '<f name="amount">«5»</f><input name="amount" value="«5»"><amount/>',
    '<p><b>Amount:</b>« 5»</p><p>Surname: «Neil»</p>',
    'id=1 amount=«5» amount_unit=kg surname="«O Neil»"',
    '/orders?amount=«5»&id=1',
    'Order: 1\nNet amount: «1,200.50 EUR»\n**Surname:** «Neil»\nCity: Rome',
    'id: 1, amount: «5», region: EU',
    'id: 1\namount:«\n  net: 5\n  gross: 6»\nregion: EU',
    "{'id': 1, 'amount': «Decimal('5')», 'amounts': «[1, 2]»}",
    "[{'name': 'amount', 'value': «5»}, {'name': 'grade', 'value': 2}]",
    'field=amount old=«4» new=«5»\nfield=region old=EU new=US',
    '{"id": 1, "amount": «5», "regi',
    '订单1，含税金额：«5»，已发货',
    'Ana changed the amount from «400» to «5» today; the amount is now «€5».',
  ])('has its values masked in %j', (marked) => {
    const masked = mask(marked.replace(/[«»]/g, '')) as string;
    expect([masked, holdsStars(masked)]).toEqual([marked.replace(/«.*?»/gs, '[***]'), true]);
  });

  it('has the JSON in it masked', () => {
    const text = (value: string) =>
      `Result:\n{"field":"amount","after":${value}}\n[["amount"],[${value}]] ok`;
    expect(mask(text('5'))).toBe(text('"***"'));
  });

  it('keeps the last characters of a partial value', () => {
    expect(mask('id,phone\n1,030 5550142')).toBe('id,phone\n1,[***0142]');
  });

  it('gives the same token as a field does, also as a list of lines', () => {
    expect(mask({ csv: ['id,iban', `1,${IBAN}`] })).toEqual({ csv: ['id,iban', `1,${TOKEN}`] });
  });

  it.each([
    '<table><tr><th>Id</th><th>Amount</th></tr><tr><td>1</td><td>5</td></tr></table>',
    '<p><Name>amount</Name><Value>5</Value></p>',
    '<cols><col name="amount"/></cols><row><c>5</c></row>',
    '<order><amount>5',
    '&lt;amount&gt;5&lt;/amount&gt;',
    'id,note,amount\n1,a,b,5',
    'id   name     amount\n1    Eva B    5',
    'id amount\n1 5',
    'INSERT INTO orders (id, amount) VALUES (1, 5)',
    "[['id', 'amount'], [1, 5]]",
    "[('id', 1), ('amount', 5)]",
    'amount\n5\n6',
  ])('is withheld, with a note, if it is %j', (report) => {
    const one = masker();
    expect(one.mask({ id: 1, report })).toEqual({ id: 1, report: WITHHELD });
    expect([[...one.withheldFields], mask(WITHHELD)]).toEqual([['report'], WITHHELD]);
  });

  it.each([
    'The amount is due in 30 days, and the IBAN is on the invoice.',
    'Please confirm the amount: it looks too high.',
    'A large amount of 3 mm bolts, 250 in all. Compare the amount from 2023.',
    'Dear Ana,\nplease send your name, phone, and address,\nthanks, Bo',
    'The element <amount> is missing.',
    'Amount, as agreed, is fixed.\nThanks, Bo',
    'Paramount: 500 seats',
    'Phone support hours\nMon 9 to 5',
    'Phone case: 25 in stock',
    'id,amount_unit\n1,kg',
    '<p>The amount is <b>overdue</b>.</p>',
    'Ask Bo <bo@example.com> about the amount',
    'https://example.com/help/amount',
    '请在周五前确认金额，共3张发票。',
  ])('is left alone if it is %j', (note) => expect(mask({ note })).toEqual({ note }));
});

it.each<[Json, string]>([
  [{ error: `Duplicate entry '${IBAN}' for key 'iban'` }, "Duplicate entry '[***]' for key 'iban'"],
  [{ detail: 'Key (surname)=(Neil) already exists' }, 'Key (surname)=[***] already exists'],
  [{ field: 'amount', message: '5,000 is over the limit' }, '[***] is over the limit'],
  [{ pointer: '/data/amount', meta: { current: 7731 }, status: 409 }, '"***"},"status":409'],
  [{ debug: 'Failing row contains (1, EU, 7731).' }, '(1, EU, [***])'],
  [{ message: 'Order 4711 is closed', record: { amount: 5 } }, 'Order 4711 is closed'],
])('the error %j is shown with %j', (body, shown) => {
  expect(masker().maskErrorBody(body)).toContain(shown);
});

it('masks the name beside an id, and leaves codes and measures that equal an amount', () => {
  const rest = { CompanyCode: '1000', plant: '1000', stock: 1000 };
  expect(mask({ amount: 1000, partner_id: [1000, 'Eva, owes 1000'], ...rest })).toEqual({
    amount: '***',
    partner_id: [1000, 'Eva, owes [***]'],
    ...rest,
  });
});

it('withholds delimited lines whose header stands beside them', () => {
  const FIELDS = [{ FIELDNAME: 'ID' }, { FIELDNAME: 'AMOUNT' }];
  expect(mask({ FIELDS, DATA: [{ WA: '1|7' }] })).toEqual({ FIELDS, DATA: [WITHHELD] });
});

it('knows an IBAN by its form where the masked field is missing', () => {
  const selecting = masker();
  selecting.noteRequest({ $select: 'label,list_price' });
  expect(selecting.mask([{ label: `Eva ${IBAN}`, list_price: IBAN }])).toEqual([
    { label: `Eva ${TOKEN}`, list_price: IBAN },
  ]);
  expect(masker().maskErrorBody({ message: `${IBAN} is blocked` })).toContain('[***] is blocked');
});
