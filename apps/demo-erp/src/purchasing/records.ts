import { z } from 'zod';

export const orderSchema = z.object({
  order_id: z.int(),
  material_code: z.string().describe('Such as MAT-0042'),
  supplier_id: z.int(),
  status: z.enum(['pending', 'approved', 'received', 'cancelled']),
  quantity: z.int().min(1).max(1_000_000).describe('Units ordered'),
  amount: z.number().min(0).max(1e12).describe('Value of the whole order, in USD'),
  margin_rate: z.number().min(-1).max(1).describe('Expected margin as a fraction: 0.08 is 8%'),
  order_date: z.iso.date(),
  due_date: z.iso.date(),
});

export const supplierSchema = z.object({
  supplier_id: z.int(),
  name: z.string().describe('English name'),
  name_zh: z.string().describe('Chinese name'),
  country: z.string().describe('Two-letter ISO code'),
  bank_account: z.string(),
  phone: z.string(),
  rating: z.number().describe('From 1 (worst) to 5 (best)'),
});

export const stockSchema = z.object({
  material_code: z.string(),
  material_name: z.string(),
  warehouse: z.enum(['Shanghai', 'Shenzhen', 'Chengdu']),
  on_hand: z.int().describe('Units in the warehouse, reserved ones included'),
  reserved: z.int(),
  reorder_point: z.int(),
});

export const inspectionSchema = z.object({
  inspection_id: z.int(),
  order_id: z.int(),
  supplier_id: z.int(),
  material_code: z.string(),
  result: z.enum(['passed', 'failed']),
  sample_size: z.int(),
  defects: z.int().describe('Defective units in the sample'),
  inspection_date: z.iso.date(),
});

export const noteSchema = z.object({
  note_id: z.int(),
  order_id: z.int(),
  author: z.string(),
  text: z.string().min(1).max(2000),
});

export type Order = z.output<typeof orderSchema>;
export type Supplier = z.output<typeof supplierSchema>;
export type Stock = z.output<typeof stockSchema>;
export type Inspection = z.output<typeof inspectionSchema>;
export type Note = z.output<typeof noteSchema>;
