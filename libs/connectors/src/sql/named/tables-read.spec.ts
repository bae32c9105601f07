import { expect, it } from '@jest/globals';
import { tablesReadBy } from './tables-read.js';

it.each([
  ['SELECT id FROM erp.orders ORDER BY id', ['orders']],
  [
    'select * from suppliers s, "Orders" as o join parts p using (id)',
    ['suppliers', 'Orders', 'parts'],
  ],
  ['SELECT extract(year FROM placed) FROM orders JOIN lines ON true', ['orders', 'lines']],
  ['SELECT 1 FROM parts WHERE id IN (SELECT part FROM orders)', ['parts', 'orders']],
  [`SELECT 'from orders' FROM parts -- not from orders`, ['parts']],
])('%s reads %j', (statement, tables) => expect(tablesReadBy(statement)).toEqual(tables));
