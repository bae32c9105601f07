import type { Withheld } from '@bx/api';

export function describeWithheld({ parts, message }: Withheld): string {
  return `Withheld: ${parts.join(', ')}. ${message}`;
}
