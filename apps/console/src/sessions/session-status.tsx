import type { Session } from '@bx/contract';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { Tag } from '../ui/status.js';

export function SessionStatus({ of: { status } }: { of: Session }): ReactNode {
  const { t } = useTranslation();
  return <Tag color={status === 'active' ? 'green' : 'gray'}>{t(`sessions.${status}`)}</Tag>;
}
