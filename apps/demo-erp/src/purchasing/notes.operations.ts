import { z } from 'zod';
import { defineOperation, type Operation } from '../http/operation.js';
import { pageOf, pageSchema, pagingFields } from '../http/paging.js';
import type { Companies } from './company.js';
import { matching } from './matching.js';
import { orderParams } from './orders.operations.js';
import { noteSchema } from './records.js';

export function noteOperations(companies: Companies): Operation[] {
  return [
    defineOperation({
      id: 'get_notes',
      method: 'GET',
      path: '/orders/{id}/notes',
      summary: 'List the notes on a purchase order',
      params: orderParams,
      query: z.object(pagingFields),
      response: pageSchema(noteSchema),
      handle(caller, { params, query }) {
        const company = companies.of(caller);
        const { order_id } = company.order(params.id);
        return pageOf(matching(company.notes, { order_id }), query);
      },
    }),

    defineOperation({
      id: 'add_note',
      method: 'POST',
      path: '/orders/{id}/notes',
      summary: 'Add a note to a purchase order',
      params: orderParams,
      body: noteSchema.pick({ text: true }),
      response: noteSchema,
      handle(caller, { params, body }) {
        const company = companies.of(caller);
        const note = {
          note_id: company.notes.length + 1,
          order_id: company.order(params.id).order_id,
          author: caller.subject,
          text: body.text,
        };
        company.notes.push(note);
        return note;
      },
    }),
  ];
}
