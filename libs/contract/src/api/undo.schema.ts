import { z } from 'zod';

export const undoSchema = z.strictObject({});

const leftAloneSchema = z.object({
  callId: z.uuid(),
  operation: z.string(),
  reason: z.enum(['changed', 'irreversible', 'in_doubt', 'undone', 'struck']),
});
export type LeftAlone = z.infer<typeof leftAloneSchema>;

/** The `value` of a cell that undoes writes. */
export const undoResultSchema = z.object({ undone: z.int(), leftAlone: z.array(leftAloneSchema) });
export type UndoResult = z.infer<typeof undoResultSchema>;
