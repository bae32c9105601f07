import { useEffect, useState } from 'react';

/** When the component goes, the keyboard returns to whatever opened it. */
export function useFocusRestored(): void {
  const [opener] = useState(() => document.activeElement as HTMLElement | null);
  useEffect(() => () => opener?.focus({ preventScroll: true }), [opener]);
}
