import type { Operation } from '@bx/plugin';
import { expect, it } from '@jest/globals';
import { locateFields } from './field-briefing.js';

function returning(
  name: string,
  fields: string[],
  effect: Operation['effect'] = 'read',
): Operation {
  const returns = { list: true, fields: fields.map((field) => ({ name: field, type: 'str' })) };
  return { name, summary: '', effect, parameters: [], returns };
}

const OPERATIONS = [
  returning('wms.list_bins', ['id', 'warehouse', 'free_space', 'free_since']),
  returning('wms.list_staff', ['id', 'shift']),
  returning('wms.list_guests', ['id', 'shift']),
  returning('wms.list_vans', ['id']),
  returning('wms.move_person', ['shift'], 'write'),
];

it.each([
  ['Which warehouses have free space?', 'warehouse, free_space in bx.wms.list_bins.frame()'],
  ['哪个仓库最满？', 'warehouse in bx.wms.list_bins.frame()'],
  ['Which shift has id 4?', 'shift in bx.wms.list_staff.frame() or bx.wms.list_guests.frame()'],
])('says where the fields of %j are', (goal, places) => {
  expect(locateFields(goal, OPERATIONS, 'python')?.text).toBe(`(Fields that may help: ${places}.)`);
});

it("spells operations in the agent's language", () => {
  expect(locateFields('warehouse', OPERATIONS, 'javascript')?.text).toContain('bx.wms.listBins');
});

it('says nothing of a goal that names no field', () => {
  expect(locateFields('Is anything free?', OPERATIONS, 'python')).toBeUndefined();
});
