import { demoErp } from '../support/demo-erp.js';
import { startIdentityProvider } from '../support/identity-provider.js';
import { startModelServer } from '../support/model-server.js';
import { keysFor, Stack } from '../support/stack.js';
import { stockSystem } from '../support/stock-system.js';

/** A bx with two business systems, an identity provider and a scripted stand-in for a model. */
export async function startCompany() {
  const [erp, stock, model, provider] = await Promise.all([
    demoErp(),
    stockSystem(),
    startModelServer(),
    startIdentityProvider({
      lin: { groups: ['buyers'] },
      mei: { groups: ['controllers'] },
      guest: { groups: ['visitors'] },
    }),
  ]);
  const stack = await Stack.start({
    models: { default: { baseUrl: model.url, model: 'stand-in' } },
    tenants: {
      acme: {
        signIn: provider.signIn({
          buyers: { roles: ['analyst'] },
          controllers: { roles: ['admin'] },
        }),
        keys: keysFor({
          ana: ['analyst'],
          bo: ['admin'],
          kim: ['approver', 'clerk'],
          rui: ['approver', 'auditor', 'clerk'],
        }),
        connectors: { erp: erp.connector, stock: stock.connector },
        roles: {
          analyst: {
            read: ['*'],
            write: ['erp.update_order'],
            writeUnattended: ['erp.add_note', 'stock.create_move'],
            mask: { bank_account: 'token', phone: 'partial' },
          },
          clerk: { read: ['erp.get_order*'], mask: { amount: 'redact' } },
        },
        agents: { buyer: { limits: { timeoutMs: 120_000 } }, reviewer: {} },
      },
    },
  });
  return { erp, stock, model, stack };
}

export type Company = Awaited<ReturnType<typeof startCompany>>;

/** Its third line names a column that does not exist. */
export const BROKEN_ANALYSIS = `import matplotlib.pyplot as plt
suppliers = bx.erp.get_suppliers.frame()
by_country = suppliers.groupby("nation", as_index=False)["rating"].mean().round(2)
by_country.plot.bar(x="country", y="rating", figsize=(6, 2.5))
plt.show()
print(f"suppliers: {len(suppliers)}, checksum: {1234.5678}")
by_country`;

export const ANALYSIS = BROKEN_ANALYSIS.replace('nation', 'country');

/** A change set that postpones the first pending orders. */
export function postpone(orders: number) {
  return `from datetime import date, timedelta

orders = bx.erp.get_orders(status="pending")[:${orders}]
with bx.changes("Postpone pending orders by a week"):
    for order in orders:
        due = date.fromisoformat(order["due_date"]) + timedelta(days=7)
        bx.erp.update_order(id=order["order_id"], due_date=due.isoformat())
print(f"postponed {len(orders)} orders")`;
}
