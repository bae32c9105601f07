import type { Approval } from '@bx/contract';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { Status, Tag } from '../ui/status.js';
import { signaturesOf, standingOf } from './standing.js';

export function RequestStatus({ request }: { request: Approval }): ReactNode {
  const { t } = useTranslation();
  const signatures = signaturesOf(request);
  return (
    <>
      {signatures && <Tag color="blue">{t('approval.signatures', signatures)}</Tag>}
      <Status of={standingOf(request)} />
    </>
  );
}
