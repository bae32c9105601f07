import { z } from 'zod';
import { defineOperation, type Operation } from '../http/operation.js';
import { pageOf, pageSchema, pagingFields } from '../http/paging.js';
import { urlId, urlInteger } from '../http/url-values.js';
import type { Calendar } from './calendar.js';
import type { Companies } from './company.js';
import { matching } from './matching.js';
import { orderSchema } from './records.js';

export const orderParams = z.object({ id: urlId.describe('The order_id') });

export function orderOperations(companies: Companies, calendar: Calendar): Operation[] {
  return [
    defineOperation({
      id: 'get_orders',
      method: 'GET',
      path: '/orders',
      summary: 'List purchase orders with their amounts and margins',
      description: 'Oldest first. Join supplier_id to get_suppliers for names.',
      query: z.object({
        status: orderSchema.shape.status.optional(),
        days: urlInteger(0).optional().describe('Only orders placed in the last N days'),
        supplier_id: urlInteger(1).optional(),
        ...pagingFields,
      }),
      response: pageSchema(orderSchema),
      handle(caller, { query }) {
        const { status, supplier_id, days } = query;
        const since = calendar.startOfLast(days);
        const recent = companies.of(caller).orders.filter((order) => order.order_date >= since);
        return pageOf(matching(recent, { status, supplier_id }), query);
      },
    }),

    defineOperation({
      id: 'get_order',
      method: 'GET',
      path: '/orders/{id}',
      summary: 'Get one purchase order',
      params: orderParams,
      response: orderSchema,
      handle: (caller, { params }) => companies.of(caller).order(params.id),
    }),
  ];
}
