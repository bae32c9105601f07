import type { Caller } from '../http/authentication.js';
import { Problem } from '../http/problem.js';
import type { Calendar } from './calendar.js';
import type { Inspection, Note, Order, Stock, Supplier } from './records.js';
import { seedInspections } from './seed/inspections.seed.js';
import { seedMaterials, seedStock } from './seed/materials.seed.js';
import { seedOrders } from './seed/orders.seed.js';
import { Random } from './seed/random.js';
import { seedSuppliers } from './seed/suppliers.seed.js';

const SEEDS = new Map([
  ['acme', 1949],
  ['globex', 1996],
]);

/** One tenant's records. Ids count from 1, in the order of each list. */
export class Company {
  readonly suppliers: Supplier[];
  readonly stock: Stock[];
  readonly orders: Order[];
  readonly inspections: Inspection[];
  readonly notes: Note[] = [];

  constructor(seed: number, calendar: Calendar) {
    const random = new Random(seed);
    const materials = seedMaterials(random);

    this.suppliers = seedSuppliers(random);
    this.stock = seedStock(random, materials);
    this.orders = seedOrders(random, calendar, materials, this.suppliers);
    this.inspections = seedInspections(random, this.orders, this.suppliers);
  }

  order(id: bigint): Order {
    return byId('order', this.orders, id);
  }

  supplier(id: bigint): Supplier {
    return byId('supplier', this.suppliers, id);
  }
}

/** Seeds a tenant at its first request, which keeps start-up instant. */
export class Companies {
  private readonly seeded = new Map<string, Company>();

  constructor(private readonly calendar: Calendar) {}

  of({ tenant }: Caller): Company {
    const seed = SEEDS.get(tenant);
    if (seed === undefined) {
      const detail = `There is no tenant "${tenant}". Known: ${[...SEEDS.keys()].join(', ')}.`;
      throw new Problem(403, 'unknown_tenant', detail);
    }

    const company = this.seeded.get(tenant) ?? new Company(seed, this.calendar);
    this.seeded.set(tenant, company);
    return company;
  }
}

function byId<Row>(kind: string, rows: Row[], id: bigint): Row {
  const row = rows[Number(id) - 1];
  if (!row) throw new Problem(404, 'not_found', `There is no ${kind} ${id}.`);
  return row;
}
