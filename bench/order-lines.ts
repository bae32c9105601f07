export const PAGE_ROWS = 1000;
export const ORDER_LINES = 50_000;

export function orderLineAt(index: number): object {
  return {
    id: index + 1,
    supplier: `Supplier ${(index * 7) % 120}`,
    status: index % 5 === 0 ? 'closed' : 'open',
    quantity: 1 + (index % 40),
    price: ((index * 13) % 4000) / 4,
    due: new Date(Date.UTC(2025, 0, 1 + (index % 365))).toISOString().slice(0, 10),
  };
}
