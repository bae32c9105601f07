import type { Calendar } from '../calendar.js';
import type { Order, Supplier } from '../records.js';
import { round } from '../rounding.js';
import type { Material } from './materials.seed.js';
import type { Random } from './random.js';

const ORDERS = 20_000;
const HISTORY_DAYS = 365;

export function seedOrders(
  random: Random,
  calendar: Calendar,
  materials: Material[],
  suppliers: Supplier[],
): Order[] {
  return Array.from({ length: ORDERS }, (_, index) => {
    const age = Math.floor(((ORDERS - 1 - index) * HISTORY_DAYS) / ORDERS);
    const daysPastDue = age - random.integer(14, 60);
    const material = random.pick(materials);
    const quantity = random.integer(1, 100) * 10;
    const margin = random.chance(0.12) ? random.between(-0.02, 0.08) : random.between(0.08, 0.35);

    return {
      order_id: index + 1,
      material_code: material.code,
      supplier_id: random.pick(suppliers).supplier_id,
      status: seedStatus(random, daysPastDue),
      quantity,
      amount: round(quantity * material.unitPrice * random.between(0.9, 1.1), 2),
      margin_rate: round(margin, 4),
      order_date: calendar.daysAgo(age),
      due_date: calendar.daysAgo(daysPastDue),
    };
  });
}

function seedStatus(random: Random, daysPastDue: number): Order['status'] {
  if (random.chance(0.04)) return 'cancelled';
  // Some orders are still open after they fall due, so there are late ones to ask about.
  if (daysPastDue > 0 && random.chance(0.93)) return 'received';
  return random.chance(0.6) ? 'pending' : 'approved';
}
