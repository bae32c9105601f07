import type { Api } from '../http/operation.js';
import { Calendar } from './calendar.js';
import { Companies } from './company.js';
import { inspectionOperations } from './inspections.operations.js';
import { inventoryOperations } from './inventory.operations.js';
import { noteOperations } from './notes.operations.js';
import { orderWriteOperations } from './order-writes.operations.js';
import { orderOperations } from './orders.operations.js';
import { supplierOperations } from './suppliers.operations.js';

export function purchasingApi(today: Date): Api {
  const calendar = new Calendar(today);
  const companies = new Companies(calendar);

  return {
    title: 'Demo ERP',
    description: 'Purchasing at an invented manufacturer. Writes honour Idempotency-Key.',
    operations: [
      ...orderOperations(companies, calendar),
      ...orderWriteOperations(companies, calendar),
      ...noteOperations(companies),
      ...supplierOperations(companies),
      ...inventoryOperations(companies),
      ...inspectionOperations(companies, calendar),
    ],
  };
}
