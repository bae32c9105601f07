import { type Stock, stockSchema } from '../records.js';
import type { Random } from './random.js';

const MATERIALS = 400;
const SUBSTANCES = ['Aluminium', 'Brass', 'Ceramic', 'Nylon', 'Steel'];
const PARTS = ['bearing', 'bolt', 'bracket', 'coupling', 'flange', 'gear', 'housing', 'shaft'];

export interface Material {
  code: string;
  name: string;
  unitPrice: number;
}

export function seedMaterials(random: Random): Material[] {
  return Array.from({ length: MATERIALS }, (_, index) => ({
    code: `MAT-${String(index + 1).padStart(4, '0')}`,
    name: `${random.pick(SUBSTANCES)} ${random.pick(PARTS)} ${random.integer(4, 120)} mm`,
    // Squared, so that most parts are cheap and a few are dear.
    unitPrice: random.between(1, 14) ** 2,
  }));
}

export function seedStock(random: Random, materials: Material[]): Stock[] {
  return materials.flatMap(({ code, name }) =>
    stockSchema.shape.warehouse.options.map((warehouse) => {
      const reorderPoint = random.integer(2, 20) * 25;
      const onHand = random.integer(0, reorderPoint * 6);
      return {
        material_code: code,
        material_name: name,
        warehouse,
        on_hand: onHand,
        reserved: random.integer(0, Math.floor(onHand / 3)),
        reorder_point: reorderPoint,
      };
    }),
  );
}
