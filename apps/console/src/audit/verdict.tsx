import type { Verification } from '@bx/contract';
import { Alert, Button, Text } from '@mantine/core';
import { IconShieldCheck, IconShieldX } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { Mono } from '../ui/text.js';

interface Props {
  verification: Verification;
  onOpen: (seq: number) => void;
}

/** What recomputing the chain found. */
export function Verdict({ verification, onOpen }: Props): ReactNode {
  const { t } = useTranslation();
  const { ok, records, head, firstBroken: seq = records + 1, reason } = verification;

  if (ok) {
    return (
      <Alert color="green" icon={<IconShieldCheck />} title={t('audit.intact')}>
        <Text>{t('audit.intactCount', { count: records })}</Text>
        <Text>
          {t('audit.head')} <Mono>{head}</Mono>
        </Text>
      </Alert>
    );
  }
  return (
    <Alert color="red" icon={<IconShieldX />} title={t('audit.broken', { seq })}>
      <Text>{reason}</Text>
      <Text>{t('audit.brokenCount', { count: records })}</Text>
      <Button mt="xs" size="xs" variant="default" onClick={() => onOpen(seq)}>
        {t('audit.openRecord', { seq })}
      </Button>
    </Alert>
  );
}
