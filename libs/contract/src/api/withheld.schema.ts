import { z } from 'zod';

/** Stands in for a text that is withheld. */
export const WITHHELD = '[withheld]';

export const withheldSchema = z
  .object({
    code: z
      .enum(['hidden_fields', 'hidden_rows', 'unchecked'])
      .describe(
        'The session saw values that the viewer has masked; records outside their rows; or data that cannot be checked against either',
      ),
    fields: z.array(z.string()).describe('With `hidden_fields`: some of the masked fields'),
    parts: z.array(z.string()).describe('The properties that are emptied, masked or left out'),
    message: z.string(),
  })
  .describe("Present if the viewer's masks or row rules keep some of this from them");
export type Withheld = z.infer<typeof withheldSchema>;
