import { z } from 'zod';
import { type Api, defineOperation, type Operation } from '../http/operation.js';

const decimal = z.number().meta({ format: 'decimal' });

const curveSchema = z.array(
  z.object({ years: z.number(), zero_rate: decimal.describe('Compounded continuously') }),
);
const quoteSchema = z.object({ symbol: z.string(), spot: decimal, volatility: z.number() });
const positionsSchema = z.array(
  z.object({
    kind: z.enum(['call', 'put']),
    strike: decimal,
    years: z.number(),
    quantity: z.int(),
  }),
);

export function treasuryApi(): Api {
  return {
    title: 'Demo treasury',
    description: 'An invented rate curve, and a book of European options on one index.',
    operations: [
      fixed('rate_curve', 'Get the zero rate for each term', curveSchema, [
        { years: 0.0833, zero_rate: 0.031 },
        { years: 0.25, zero_rate: 0.032 },
        { years: 0.5, zero_rate: 0.0335 },
        { years: 1, zero_rate: 0.035 },
        { years: 2, zero_rate: 0.037 },
        { years: 5, zero_rate: 0.04 },
      ]),
      fixed('quote', "Get the index's level and yearly volatility", quoteSchema, {
        symbol: 'DEMO100',
        spot: 100,
        volatility: 0.22,
      }),
      fixed('positions', 'List the options held; those sold are negative', positionsSchema, [
        { kind: 'call', strike: 100, years: 0.5, quantity: 10_000 },
        { kind: 'call', strike: 110, years: 1.5, quantity: 6000 },
        { kind: 'put', strike: 95, years: 0.75, quantity: -8000 },
        { kind: 'put', strike: 85, years: 2, quantity: -5000 },
      ]),
    ],
  };
}

function fixed<Response extends z.ZodType>(
  name: string,
  summary: string,
  response: Response,
  answer: z.output<Response>,
): Operation {
  const route = { id: `get_${name}`, method: 'GET', path: `/${name}` } as const;
  return defineOperation({ ...route, summary, response, handle: () => answer });
}
