export { BxClient } from './bx-client.js';
export { type FormField, QuestionForm } from './question-form.js';
export { newIdempotencyKey } from './retry.js';
