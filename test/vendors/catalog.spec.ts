import { readFileSync } from 'node:fs';
import { catalogPrompt, searchOperations } from '@bx/catalog';
import { loadConfig } from '@bx/config';
import { loadConnector } from '@bx/connectors';
import type { Operation } from '@bx/plugin';
import { beforeAll, expect, it } from '@jest/globals';
import { encode } from 'gpt-tokenizer';
import { deadUrl } from '../support/http-server.js';
import { itWithMypy, mypyErrors, tscErrors } from '../support/type-checkers.js';
import { DOCUMENTS, exampleOf, GUID, VENDORS, withDocuments } from './vendors.js';

withDocuments("the catalog of the four vendors' examples", () => {
  const operations: Operation[] = [];
  const granted: string[] = [];

  beforeAll(async () => {
    for (const vendor of VENDORS) {
      const variables = readFileSync(exampleOf(vendor), 'utf8').matchAll(/\$\{(\w+)/g);
      const env = Object.fromEntries([...variables].map(([, name]) => [name, `${GUID}-${name}`]));
      const { connectors, roles } = loadConfig(exampleOf(vendor), env).tenants.get('main')!;
      for (const [name, config] of connectors) {
        const local = { openapi: DOCUMENTS[vendor], baseUrl: await deadUrl(), auth: [], hide: [] };
        const connector = await loadConnector(name, { ...config, ...local } as typeof config);
        operations.push(...connector.operations);
        await connector.close();
      }
      granted.push(...[...roles.values()].flatMap(({ write }) => write));
    }
  });

  it('has every operation, and each write that an example grants', () => {
    expect(operations).toHaveLength(575);
    const writes = operations.filter(({ effect }) => effect === 'write').map(({ name }) => name);
    expect(writes).toEqual(expect.arrayContaining(granted));
  });

  it.each([
    ['xero.get_invoices', 'LineItems.UnitAmount'],
    ['xero.get_invoice', 'Invoices.Total'],
    ['bc.list_sales_orders', 'salesOrderLines.unitPrice'],
    ['amazon.get_purchase_orders', 'orderDetails.items.netCost.amount'],
  ])('knows that %s has the decimal %s', (name, path) => {
    const { decimals, paths } = operations.find((one) => one.name === name)!.returns;
    expect(decimals).toContain(path);
    expect(paths).toContain(path);
  });

  it.each([
    ['purchase orders', 'amazon.get_purchase_orders'],
    ['list suppliers', 'bc.list_vendors'],
    ['create a sales invoice', 'xero.create_invoices'],
    ['download an invoice as PDF', 'xero.get_invoice_as_pdf'],
    ['aged recievables', 'bc.list_aged_accounts_receivable'],
    ['cancel a transfer', 'adyen.cancel_transfers'],
    ['采购订单', 'xero.get_purchase_orders'],
    ['查询所有供应商', 'bc.list_vendors'],
    ['资产负债表', 'xero.get_report_balance_sheet'],
    ['删除客户', 'bc.delete_customer'],
  ])('has among its first three for "%s": %s', (query, name) => {
    expect(
      searchOperations(operations, query)
        .slice(0, 3)
        .map((one) => one.name),
    ).toContain(name);
  });

  it('takes under 450 tokens of the prompt, even five times over', () => {
    const many = [1, 2, 3, 4, 5].flatMap((n) =>
      operations.map((one) => ({ ...one, name: one.name.replace('.', `${n}.`) })),
    );
    const prompt = catalogPrompt(many);
    expect(prompt).toContain('There are 2875 operations.');
    expect(encode(prompt).length).toBeLessThan(450);
  });

  itWithMypy('has a stub that passes mypy, and that catches mistakes', async () => {
    const code = `from decimal import Decimal
import bx
total: Decimal = bx.xero.get_invoices(where="x")[0]["Total"]
bx.xero.create_invoices(Invoices=[{"Type": "ACCREC", "LineItems": [{"UnitAmount": total}]}])
bx.bc.patch_customer(customer_id="c", if_match="*", body={"displayName": "A"})
bx.amazon.get_purchase_orders.first(5, sortOrder="ASC")[0]["orderDetails"]["items"]
bx.amazon.get_purchase_orders(sortOrder="UP")
bx.xero.get_invoices()[0]["Totl"]
`;
    expect(await mypyErrors(operations, code)).toEqual([
      expect.stringMatching(/^cell.py:7: .*sortOrder/),
      expect.stringMatching(/^cell.py:8: .*"Totl"/),
    ]);
  });

  it('has a stub that passes tsc, and that catches mistakes', async () => {
    const code = `const total: number = (await bx.xero.getInvoices())[0].Total;
await bx.bc.patchCustomer({ customerId: 'c', ifMatch: '*', body: { total } });
await bx.amazon.getPurchaseOrders.first(5, { sortOrder: 'UP' });
await bx.adyen.getTransfers();
export {};
`;
    expect(await tscErrors(operations, code)).toEqual([
      expect.stringMatching(/^cell.mts\(3,.*"UP"/),
      expect.stringMatching(/^cell.mts\(4,.*Expected 1 arguments/),
    ]);
  });
});
