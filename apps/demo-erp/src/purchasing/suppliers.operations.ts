import { z } from 'zod';
import { defineOperation, type Operation } from '../http/operation.js';
import { pageOf, pageSchema, pagingFields } from '../http/paging.js';
import { urlId } from '../http/url-values.js';
import type { Companies } from './company.js';
import { supplierSchema } from './records.js';

export function supplierOperations(companies: Companies): Operation[] {
  return [
    defineOperation({
      id: 'get_suppliers',
      method: 'GET',
      path: '/suppliers',
      summary: 'List suppliers with their names, bank accounts and ratings',
      query: z.object(pagingFields),
      response: pageSchema(supplierSchema),
      handle: (caller, { query }) => pageOf(companies.of(caller).suppliers, query),
    }),

    defineOperation({
      id: 'get_supplier',
      method: 'GET',
      path: '/suppliers/{id}',
      summary: 'Get one supplier',
      params: z.object({ id: urlId.describe('The supplier_id') }),
      response: supplierSchema,
      handle: (caller, { params }) => companies.of(caller).supplier(params.id),
    }),
  ];
}
