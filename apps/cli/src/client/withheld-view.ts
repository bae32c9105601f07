import type { Withheld } from '@bx/contract';

export function describeWithheld({ parts, message }: Withheld): string {
  return `Withheld: ${parts.join(', ')}. ${message}`;
}
