import { z } from 'zod';

const name = z.string().max(300);

const listFact = z.object({
  code: z
    .enum(['list_whole', 'list_scoped', 'list_first'])
    .describe("Known to be all the rows; all that the caller's row rules admit; only the first"),
  operation: name,
  calls: z.int(),
  rows: z.int().describe('Of all those calls'),
});

const callFailedFact = z.object({
  code: z.literal('call_failed'),
  operation: name,
  errorCode: z.string(),
  status: z.int().optional().describe("The business system's HTTP status"),
  argument: name.optional().describe('One that the operation does not take'),
});

const outputCutFact = z.object({
  code: z.literal('output_cut'),
  printedBytes: z.int().describe('On both streams, before the cut'),
});

const numbersAsTextFact = z.object({
  code: z.literal('numbers_as_text'),
  field: name,
  source: name.describe('The operation or the variable that holds it'),
});

const textWithheldFact = z.object({
  code: z.literal('text_withheld'),
  operation: name,
  field: name.describe('Its text held masked data that could not be picked out'),
});

const missingFieldFact = z.object({
  code: z.literal('missing_field'),
  field: name,
  tables: z
    .array(z.object({ name, columns: z.array(name).max(100) }))
    .max(5)
    .describe('The pandas tables in the statement that failed'),
});

/** Those that a kernel may report. It runs the user's code, so it has no say about calls. */
export const kernelFactSchema = z.discriminatedUnion('code', [numbersAsTextFact, missingFieldFact]);

export const cellFactSchema = z.discriminatedUnion('code', [
  listFact,
  callFailedFact,
  outputCutFact,
  textWithheldFact,
  numbersAsTextFact,
  missingFieldFact,
]);
export type CellFact = z.infer<typeof cellFactSchema>;
