import { type ComboboxItem, NativeSelect } from '@mantine/core';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';

interface Props {
  value?: string;
  choices: ComboboxItem[];
  change: (filter: { status: string }) => void;
}

export function StatusFilter({ value = '', choices, change }: Props): ReactNode {
  const { t } = useTranslation();
  return (
    <NativeSelect
      aria-label={t('common.status')}
      value={value}
      onChange={({ target }) => change({ status: target.value })}
      data={[{ value: '', label: t('runs.anyStatus') }, ...choices]}
    />
  );
}
