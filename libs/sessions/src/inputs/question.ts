import { type Json, type JsonObject, type Question, withPlainNumbers } from '@bx/contract';
import { AnswerSchema } from '../answers/answer-schema.js';

/** All that an answer must fit. Throws a BxError with the code `invalid_arguments` if one is unusable. */
export function schemasOf(question: JsonObject): AnswerSchema[] {
  const { choices, schema } = withPlainNumbers(question) as Question;
  const distinct = choices && [
    ...new Map(choices.map((one) => [JSON.stringify(one), one])).values(),
  ];
  return [distinct && { enum: distinct }, schema].flatMap((one) =>
    one ? new AnswerSchema(one, 'invalid_arguments') : [],
  );
}

export function problemWithAnswer(question: JsonObject, result: Json): string | undefined {
  return schemasOf(question)
    .map((schema) => schema.problemWith(result))
    .find(Boolean);
}
