import { z } from 'zod';
import { httpUrl } from './scalars.schema.js';

export const signInSchema = z.strictObject({ issuer: httpUrl });
export type SignInConfig = z.infer<typeof signInSchema>;
