import type { RehearsedOutput } from '@bx/contract';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { CodeLines } from '../ui/code-block.js';
import { Panel } from '../ui/panel.js';
import { revealHidden } from '../ui/reveal-hidden.js';

export function RehearsedOutputPanel({ output }: { output: RehearsedOutput }): ReactNode {
  const { t } = useTranslation();
  const parts = [output.stdout, output.stderr, output.valueText, output.error];
  const text = parts
    .map((part) => part?.trimEnd())
    .filter(Boolean)
    .join('\n');
  if (!text) return null;
  return (
    <Panel flush title={t('approval.output')}>
      <CodeLines lines={[{ tokens: [{ types: [], content: revealHidden(text) }] }]} />
    </Panel>
  );
}
