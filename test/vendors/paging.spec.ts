import { parseJson } from '@bx/contract';
import { expect, it } from '@jest/globals';
import { type Handler, serve } from '../support/http-server.js';
import { connectExample, GUID, type Vendor, withDocuments } from './vendors.js';

const range = (count: number) => Array.from({ length: count }, (_, index) => index);

/** Connects once, and lets each test say how the system answers. */
function system(vendor: Vendor) {
  let answer: Handler;
  const start = async () => {
    const { url, requests } = await serve((request, response) => answer(request, response));
    return { url, requests, ...(await connectExample(vendor, url)) };
  };
  let started: ReturnType<typeof start> | undefined;
  return async (handler: (query: Record<string, string>, url: URL) => unknown) => {
    answer = ({ url }) => handler(Object.fromEntries(url.searchParams), url);
    const connected = await (started ??= start());
    connected.requests.length = 0;
    return connected;
  };
}

withDocuments('paging in the style of', () => {
  const xero = system('xero');
  const invoices = range(95).map((n) => ({ InvoiceID: `i${n}` }));
  const remarks = { Id: 'r1', Status: 'OK', ProviderName: 'bx', DateTimeUTC: '/Date(0)/' };
  const xeroPage = (page: number, start = (page - 1) * 40) => ({
    ...remarks,
    pagination: { page, pageSize: 40, pageCount: 3, itemCount: 95 },
    Warnings: [],
    Invoices: invoices.slice(start, start + 40),
  });

  it('Xero: numbered pages, smaller than asked for, with the tenant set by the host', async () => {
    const { call, requests } = await xero(({ page = 1 }) => xeroPage(Number(page)));
    expect(await call('get_invoices', { where: 'Status == "PAID"' })).toEqual(invoices);
    expect(requests.map(({ url }) => url.search)).toEqual(
      ['&page=1', '', '&page=2', '&page=3'].map(
        (page) => `?where=Status%20%3D%3D%20%22PAID%22&unitdp=4&pageSize=100${page}`,
      ),
    );
    expect(requests[0]!.headers['xero-tenant-id']).toBe(GUID);
    await expect(call('get_invoices', { xero_tenant_id: 'other' })).rejects.toThrow('no argument');
  });

  it('Xero: an invoice that slides onto the next page is noticed', async () => {
    const { call } = await xero(({ page }) => xeroPage(Number(page), (Number(page) - 1) * 39));
    await expect(call('get_invoices')).rejects.toThrow('a row appeared on two pages');
  });

  it('Xero: journals follow their numbers, gaps and all', async () => {
    const journals = range(25).map((n) => ({ JournalNumber: 3 * n + 2 }));
    const { call } = await xero(({ offset = 0 }) => ({
      ...remarks,
      Journals: journals.filter((one) => one.JournalNumber > Number(offset)).slice(0, 10),
    }));
    expect(await call('get_journals', { paymentsOnly: true })).toEqual(journals);
  });

  it('Xero: a list without pages is rows, and one record keeps its wrapper', async () => {
    const body = {
      ...remarks,
      Accounts: [{ Code: '200', UpdatedDateUTC: '/Date(1573689600000+0000)/' }],
    };
    const { call } = await xero(() => body);
    expect(await call('get_accounts')).toEqual(body.Accounts);
    expect(await call('get_account', { AccountID: GUID })).toEqual(body);
  });

  const central = system('business-central');
  const items = range(2500).map((n) => ({ id: `item${n}` }));

  it.each([
    ['next links within each $top', 300, true],
    ['pages that are capped silently', 300, false],
    ['$top and $skip alone', Infinity, false],
  ])('Business Central: %s', async (_title, cap, hasLinks) => {
    const { call, requests } = await central(({ $top, $skip = 0, $skiptoken }, url) => {
      const start = Number($skiptoken ?? $skip);
      const end = Math.min(start + Math.min(Number($top), cap), items.length);
      const left = Number($top) - (end - start);
      const next = `${url.origin}${url.pathname}?$top=${left}&$skiptoken=${end}`;
      const hasNext = hasLinks && left > 0 && end < items.length;
      return {
        '@odata.context': 'c',
        value: items.slice(start, end),
        ...(hasNext && { '@odata.nextLink': next }),
      };
    });
    expect(await call('list_items')).toEqual(items);
    expect(requests[0]!.url.pathname).toBe(`/companies(${GUID})/items`);
    await expect(call('list_items', { limit: 5 })).rejects.toThrow('every page is fetched for you');
    await expect(call('list_items', { company_id: GUID })).rejects.toThrow('filled in for you');
  });

  const amazon = system('amazon-vendor');
  const orders = range(230).map((n) => ({ purchaseOrderNumber: `PO${n}` }));

  it.each([
    ['get_purchase_orders', 'orders'],
    ['get_purchase_orders_status', 'ordersStatus'],
  ])('Amazon: %s, by a token deep in the payload', async (name, key) => {
    const { call, requests } = await amazon(({ nextToken = 'a/+0', limit }) => {
      const start = Number(nextToken.slice(3));
      const end = start + Number(limit);
      const pagination = end < orders.length ? { nextToken: `a/+${end}` } : undefined;
      return { payload: { pagination, [key]: orders.slice(start, end) } };
    });
    expect(await call(name)).toEqual(orders);
    expect(requests.map(({ headers }) => headers['x-amz-access-token'])).toEqual(
      Array(3).fill('an-access-token'),
    );
  });

  it('Amazon: an empty payload is an empty list, and errors are not', async () => {
    expect(await (await amazon(() => ({ payload: {} }))).call('get_purchase_orders')).toEqual([]);
    const { call } = await amazon(() => ({ errors: [{ code: 'InvalidInput' }] }));
    await expect(call('get_purchase_orders')).rejects.toThrow('an error inside HTTP 200');
  });

  const adyen = system('adyen');
  const period = { createdSince: '2026-01-01T00:00:00Z', createdUntil: '2026-02-01T00:00:00Z' };
  const transfers = range(25).map((n) =>
    parseJson(`{"id":"t${n}","amount":{"value":90071992547409${n + 930}}}`),
  );
  const adyenPage = (cursor: number, origin: string) => ({
    data: transfers.slice(cursor, cursor + 10),
    _links: cursor < 20 ? { next: { href: `${origin}/transfers?cursor=${cursor + 10}` } } : {},
  });

  it('Adyen: links to the next page, with 64-bit amounts intact', async () => {
    const { call } = await adyen(({ cursor = 0 }, url) => adyenPage(Number(cursor), url.origin));
    expect(JSON.stringify(await call('get_transfers', period))).toBe(JSON.stringify(transfers));
  });

  it('Adyen: the API key does not follow a link to another origin', async () => {
    const elsewhere = await serve(() => ({}));
    const { call } = await adyen(() => adyenPage(0, elsewhere.url));
    await expect(call('get_transfers', period)).rejects.toThrow('on another host');
    expect(elsewhere.requests).toEqual([]);
  });
});
