import { useTranslation } from 'react-i18next';

type Glossary =
  | 'status'
  | 'errors'
  | 'fields'
  | 'issues'
  | 'auditKinds'
  | 'isolation'
  | 'limits'
  | 'sessionEnds'
  | 'maskKinds'
  | 'textPatterns'
  | 'systemFailures';

/** Translates one of the server's own words. A word that a later version added has no entry. */
export function useTerm(glossary: Glossary): (word: string) => string | undefined {
  const { t } = useTranslation();
  const terms: Record<string, string> = t(glossary, { returnObjects: true });
  return (word) => {
    // In a translation's key, a dot would mean nesting.
    const key = word.replaceAll('.', '_');
    return Object.hasOwn(terms, key) ? terms[key] : undefined;
  };
}
