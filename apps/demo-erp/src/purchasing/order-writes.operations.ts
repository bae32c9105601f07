import { defineOperation, type Operation } from '../http/operation.js';
import { Problem } from '../http/problem.js';
import type { Calendar } from './calendar.js';
import type { Companies, Company } from './company.js';
import { orderParams } from './orders.operations.js';
import { type Order, orderSchema } from './records.js';
import { round } from './rounding.js';

export function orderWriteOperations(companies: Companies, calendar: Calendar): Operation[] {
  return [
    defineOperation({
      id: 'create_order',
      method: 'POST',
      path: '/orders',
      summary: 'Create a purchase order',
      description: 'It is dated today and starts as pending.',
      body: orderSchema.omit({ order_id: true, status: true, order_date: true }),
      response: orderSchema,
      handle(caller, { body }) {
        const company = companies.of(caller);
        checkReferences(company, body);

        const order: Order = {
          order_id: company.orders.length + 1,
          ...body,
          status: 'pending',
          order_date: calendar.daysAgo(0),
        };
        company.orders.push(order);
        return order;
      },
    }),

    defineOperation({
      id: 'update_order',
      method: 'PATCH',
      path: '/orders/{id}',
      summary: 'Change a purchase order: approve, cancel, resize, reprice or reschedule it',
      description: 'A new quantity keeps the unit price, unless an amount is given too.',
      params: orderParams,
      body: orderSchema
        .pick({ status: true, quantity: true, amount: true, due_date: true })
        .partial()
        .refine((changes) => Object.keys(changes).length > 0, 'Give at least one field to change'),
      response: orderSchema,
      handle(caller, { params, body }) {
        const order = companies.of(caller).order(params.id);
        const { quantity = order.quantity } = body;
        const amount = round((order.amount / order.quantity) * quantity, 2);
        return Object.assign(order, { amount, ...body });
      },
    }),
  ];
}

function checkReferences(
  { suppliers, stock }: Company,
  { supplier_id, material_code }: Pick<Order, 'supplier_id' | 'material_code'>,
): void {
  if (!suppliers.some((supplier) => supplier.supplier_id === supplier_id)) {
    throw new Problem(422, 'unknown_supplier', `There is no supplier ${supplier_id}.`);
  }
  if (!stock.some((item) => item.material_code === material_code)) {
    throw new Problem(422, 'unknown_material', `There is no material "${material_code}".`);
  }
}
