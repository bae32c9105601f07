import type { FieldIssue } from '@bx/contract';
import { Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { useTerm } from '../locale/use-term.js';

/** A sentence for each thing that is wrong with a form. A field goes by its label, or its name in the API. */
export function FieldIssues({ issues }: { issues: FieldIssue[] }): ReactNode {
  const { t } = useTranslation();
  const [labelOf, wordsFor] = [useTerm('fields'), useTerm('issues')];
  const sentences = issues.map(({ field, code, limit, value }) => {
    const [outermost = ''] = field.split('.');
    const label = labelOf(outermost) ?? (field || t('form.whole'));
    return t(`issues.${wordsFor(code) ? code : 'invalid'}`, { field: label, limit, value });
  });
  return [...new Set(sentences)].map((sentence) => <Text key={sentence}>{sentence}</Text>);
}
