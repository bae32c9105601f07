import { z } from 'zod';

const MAX_TOOLS = 100;
const MAX_CHOICES = 100;
const MAX_QUESTION_CHARS = 10_000;
const MAX_ERROR_CHARS = 10_000;

export const jsonSchemaSchema = z.record(z.string(), z.unknown());

const toolSchema = z.strictObject({
  name: z
    .string()
    .regex(
      /^[A-Za-z][A-Za-z0-9_]{0,63}$/,
      'must be a letter and then up to 63 letters, digits or underscores',
    )
    .describe('Code calls it as `bx.app.<name>`'),
  description: z.string().max(4000).default('').describe('Shown to the model'),
  effect: z.enum(['read', 'write']).describe('A write is approved, and asked for once'),
  parameters: jsonSchemaSchema
    .default({ type: 'object', properties: {} })
    .describe('A JSON Schema of an object, which the arguments must fit'),
});
export type Tool = z.infer<typeof toolSchema>;

export const toolsSchema = z.array(toolSchema).max(MAX_TOOLS);

/** The arguments of `bx.ask`. */
export const questionSchema = z.strictObject({
  question: z.string().max(MAX_QUESTION_CHARS).regex(/\S/, 'is empty'),
  choices: z.array(z.unknown()).min(1).max(MAX_CHOICES).nullish(),
  schema: jsonSchemaSchema.nullish(),
});
export type Question = z.infer<typeof questionSchema>;

export const inputRequestSchema = z.object({
  id: z.uuid().describe('The same however often it is shown, so it serves as an idempotency key'),
  kind: z.enum(['tool', 'question', 'grant']),
  name: z.string().describe("The tool's name as it was given, `ask`, or a grant's connector"),
  arguments: z
    .record(z.string(), z.unknown())
    .describe(
      'For a question: `question`, and any `choices` or `schema`. For a grant: `url` and `subject`',
    ),
  cellId: z.uuid().describe("The cell that waits. It may be a subagent's"),
  expiresAt: z.iso.datetime(),
});
export type InputRequest = z.infer<typeof inputRequestSchema>;

const errorTextSchema = z.string().min(1, 'is empty').max(MAX_ERROR_CHARS);

export const newAnswerSchema = z
  .strictObject({
    result: z.unknown().optional().describe('Any JSON. The call returns it'),
    error: z
      .union([errorTextSchema, z.object({ message: errorTextSchema })])
      .optional()
      .describe('The call raises it. For a write, it says that nothing was changed'),
  })
  .refine(({ result, error }) => (result === undefined) !== (error === undefined), {
    message: 'Give either result or error',
  });
export type NewAnswer = z.infer<typeof newAnswerSchema>;

export const answeredSchema = z.object({
  id: z.uuid(),
  cellId: z.uuid(),
  runId: z.uuid().optional().describe('The run that the caller started'),
});
export type Answered = z.infer<typeof answeredSchema>;
