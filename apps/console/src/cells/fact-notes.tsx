import type { CellFact } from '@bx/contract';
import { Alert } from '@mantine/core';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';

/** The facts that should make a reader doubt a figure, in the reader's language. */
export function FactNotes({ facts }: { facts: CellFact[] }): ReactNode {
  const { t } = useTranslation();
  const notes = facts.flatMap((fact) => {
    switch (fact.code) {
      case 'numbers_as_text':
        return t('cell.numbersAsText', fact);
      case 'list_scoped':
        return t('cell.listScoped', fact);
      case 'list_first':
        return t('cell.listFirst', fact);
      default:
        return [];
    }
  });
  return (
    notes.length > 0 && (
      <Alert color="yellow" radius={0} role="note" py="xs">
        {notes.map((note) => (
          <div key={note}>{note}</div>
        ))}
      </Alert>
    )
  );
}
