import { Button } from '@mantine/core';
import { IconShieldCheck } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { Link } from 'react-router';
import { useMe } from '../sign-in/me.js';

/** Leads an auditor to the records of whatever a page shows. */
export function AuditButton({ filter }: { filter: Record<string, string> }): ReactNode {
  const { t } = useTranslation();
  if (!useMe().can.audit) return null;
  return (
    <Button
      component={Link}
      to={`/audit?${new URLSearchParams(filter)}`}
      variant="default"
      leftSection={<IconShieldCheck size={16} />}
    >
      {t('audit.records')}
    </Button>
  );
}
