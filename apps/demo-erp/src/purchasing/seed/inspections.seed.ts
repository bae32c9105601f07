import type { Inspection, Order, Supplier } from '../records.js';
import type { Random } from './random.js';

const INSPECTED_SHARE = 0.3;

export function seedInspections(
  random: Random,
  orders: Order[],
  suppliers: Supplier[],
): Inspection[] {
  const poorSuppliers = new Set(
    suppliers.filter(({ rating }) => rating < 3).map(({ supplier_id }) => supplier_id),
  );

  return orders
    .filter((order) => order.status === 'received')
    .filter(() => random.chance(INSPECTED_SHARE))
    .map(({ order_id, supplier_id, material_code, quantity, due_date }, index) => {
      const failed = random.chance(poorSuppliers.has(supplier_id) ? 0.4 : 0.03);
      return {
        inspection_id: index + 1,
        order_id,
        supplier_id,
        material_code,
        result: failed ? 'failed' : 'passed',
        sample_size: Math.min(quantity, 50),
        defects: failed ? random.integer(3, 10) : random.integer(0, 1),
        inspection_date: due_date,
      };
    });
}
