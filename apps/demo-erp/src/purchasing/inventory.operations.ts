import { z } from 'zod';
import { defineOperation, type Operation } from '../http/operation.js';
import { pageOf, pageSchema, pagingFields } from '../http/paging.js';
import type { Companies } from './company.js';
import { matching } from './matching.js';
import { orderSchema, stockSchema } from './records.js';

export function inventoryOperations(companies: Companies): Operation[] {
  return [
    defineOperation({
      id: 'query_inventory',
      method: 'GET',
      path: '/inventory',
      summary: 'List stock levels and reorder points',
      description: 'One row for each material in each warehouse.',
      query: z.object({
        material_code: orderSchema.shape.material_code.optional(),
        warehouse: stockSchema.shape.warehouse.optional(),
        ...pagingFields,
      }),
      response: pageSchema(stockSchema),
      handle(caller, { query }) {
        const { material_code, warehouse } = query;
        return pageOf(matching(companies.of(caller).stock, { material_code, warehouse }), query);
      },
    }),
  ];
}
