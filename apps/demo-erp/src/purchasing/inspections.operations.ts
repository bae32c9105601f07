import { z } from 'zod';
import { defineOperation, type Operation } from '../http/operation.js';
import { pageOf, pageSchema, pagingFields } from '../http/paging.js';
import { urlInteger } from '../http/url-values.js';
import type { Calendar } from './calendar.js';
import type { Companies } from './company.js';
import { matching } from './matching.js';
import { inspectionSchema } from './records.js';

export function inspectionOperations(companies: Companies, calendar: Calendar): Operation[] {
  return [
    defineOperation({
      id: 'get_inspections',
      method: 'GET',
      path: '/inspections',
      summary: 'List quality inspections of delivered goods',
      description: 'Only received orders are inspected. Group by supplier_id for failure rates.',
      query: z.object({
        supplier_id: urlInteger(1).optional(),
        result: inspectionSchema.shape.result.optional(),
        days: urlInteger(0).optional().describe('Only inspections made in the last N days'),
        ...pagingFields,
      }),
      response: pageSchema(inspectionSchema),
      handle(caller, { query }) {
        const { supplier_id, result, days } = query;
        const since = calendar.startOfLast(days);
        const { inspections } = companies.of(caller);
        const recent = inspections.filter((inspection) => inspection.inspection_date >= since);
        return pageOf(matching(recent, { supplier_id, result }), query);
      },
    }),
  ];
}
