import { describeIssue, YamlSource } from '@bx/config';
import { z } from 'zod';

const valueSchema = z.union([z.number(), z.string().regex(/\S/)], {
  error: 'must be a number or text',
});

const questionSchema = z.strictObject({
  id: z.union([z.string().min(1), z.int()]).transform(String),
  question: z.string().regex(/\S/, 'is empty'),
  /** Each value must be in the answer. */
  answer: z.preprocess(
    (value) => (value === undefined ? value : [value].flat()),
    z.array(valueSchema).min(1),
  ),
  /** How far a number may be off. Without it, the number must round to the expected one. */
  tolerance: z.number().nonnegative().optional(),
  tags: z.array(z.string()).default([]),
  /** How the answer was worked out. For the reader: bx never runs it. */
  sql: z.string().optional(),
});
export type Question = z.infer<typeof questionSchema>;

const suiteSchema = z.strictObject({
  agent: z.string().optional(),
  questions: z
    .array(questionSchema)
    .min(1)
    .superRefine((questions, context) => {
      for (const [index, { id }] of questions.entries()) {
        if (questions.findIndex((other) => other.id === id) === index) continue;
        context.addIssue({ code: 'custom', path: [index, 'id'], message: 'is used twice' });
      }
    }),
});
export type Suite = z.infer<typeof suiteSchema>;

/** YAML or JSON. */
export function readSuite(file: string): Suite {
  const source = new YamlSource(file);
  const parsed = suiteSchema.safeParse(source.value, { reportInput: true });
  if (parsed.success) return parsed.data;
  throw source.refuse(parsed.error.issues.flatMap(describeIssue));
}
