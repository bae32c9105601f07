import { expect, it } from '@jest/globals';
import { listQuerySchema } from './list.schema.js';

it.each([{}, { cursor: '', limit: '' }])(
  'reads %j as the first page, of the usual size',
  (query) => {
    expect(listQuerySchema.parse(query)).toEqual({ limit: 100 });
  },
);
