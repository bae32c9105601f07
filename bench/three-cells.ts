/** One small piece of work on the demo ERP, as each contender spells it. */
export function inPython(erp: string): string[] {
  return [
    `import pandas as pd\norders = pd.DataFrame(${erp}get_orders(status="pending", days=14))\nlen(orders)`,
    'largest = int(orders.groupby("supplier_id")["amount"].sum().idxmax())\nlargest',
    `${erp}get_supplier(id=largest)["name"]`,
  ];
}

export const IN_JAVASCRIPT = [
  'var orders = JSON.parse(await tools.getOrders({ status: "pending", days: 14 }));\norders.length',
  `var totals = {};
for (const { supplier_id, amount } of orders) totals[supplier_id] = (totals[supplier_id] ?? 0) + amount;
var largest = Number(Object.keys(totals).sort((a, b) => totals[b] - totals[a])[0]);
largest`,
  'JSON.parse(await tools.getSupplier({ id: largest })).name',
];
