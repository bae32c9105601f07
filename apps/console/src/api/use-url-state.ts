import { useSearchParams } from 'react-router';

export type UrlState<Name extends string> = Partial<Record<Name, string>>;

/** State that lives in the address, so that it can be shared, reloaded and gone back to. */
export function useUrlState<Name extends string>(
  names: readonly Name[],
): [UrlState<Name>, (changes: UrlState<Name>, options?: { replace: boolean }) => void] {
  const [params, setParams] = useSearchParams();
  const state: UrlState<Name> = {};
  for (const name of names) state[name] = params.get(name) || undefined;

  function change(changes: UrlState<Name>, options?: { replace: boolean }): void {
    const next = new URLSearchParams(location.search);
    for (const [name, value] of Object.entries<string | undefined>(changes)) {
      if (value) next.set(name, value);
      else next.delete(name);
    }
    setParams(next, { ...options, preventScrollReset: true });
  }

  return [state, change];
}
